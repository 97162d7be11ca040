// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-simplify=explain \
// RUN:   | FileCheck %s

// CHECK-NOT:   @set
// CHECK-LABEL: func.func @inlined_and_unrolled(
// CHECK-SAME:    %[[A:[^:]*]]:
// CHECK:         scf.for %[[I:.*]] = %c0
// CHECK-NEXT:      memref.store {{.*}}, %[[A]][%[[I]], %c0]
// CHECK-NEXT:      memref.store {{.*}}, %[[A]][%[[I]], %c1]
// CHECK-NEXT:    }
!row = memref<2xf32, strided<[1], offset: ?>>
func.func private @set(%row: !row, %k: index, %x: f32) {
  memref.store %x, %row[%k] : !row
  return
}
func.func @inlined_and_unrolled(%a: memref<?x2xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %n step %c1 {
    %row = memref.subview %a[%i, 0] [1, 2] [1, 1] : memref<?x2xf32> to !row
    // expected-remark @below {{the loop is unrolled}}
    scf.for %k = %c0 to %c2 step %c1 {
      func.call @set(%row, %k, %x) : (!row, index, f32) -> ()
    }
  }
  return
}

// -----

// CHECK-LABEL: func.func @counters(
// CHECK:         scf.for %[[I:.*]] = %c0 to %{{[0-9]+}} step %c1 {
// CHECK:           %[[K:.*]] = arith.muli %[[I]], %c2
// CHECK:           memref.store {{.*}}[%[[K]]]
func.func @counters(%a: memref<?xi32>, %n: i32) -> index {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %last = scf.for %i = %zero to %n step %one iter_args(%k = %c0) -> index : i32 {
    memref.store %i, %a[%k] : memref<?xi32>
    %next = arith.addi %k, %c2 : index
    scf.yield %next : index
  }
  return %last : index
}

// -----

// CHECK-LABEL: func.func @temporary(
// CHECK-NOT:     memref.alloc(
// CHECK:         memref.alloca() : memref<3xf64>
// CHECK-NOT:     atomic_rmw
// CHECK-NOT:     dealloc
func.func @temporary(%a: memref<?xf64>, %n: index, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c24 = arith.constant 24 : index
  %one = arith.constant 1 : i64
  %less = arith.constant -1 : i64
  scf.for %i = %c0 to %n step %c1 {
    %block = memref.alloc() : memref<32xi8>
    %count = memref.view %block[%c24][] {kin.count} : memref<32xi8> to memref<i64>
    %own = memref.view %block[%c0][] : memref<32xi8> to memref<3xf64>
    memref.store %one, %count[] : memref<i64>
    %x = memref.load %a[%i] : memref<?xf64>
    memref.store %x, %own[%k] : memref<3xf64>
    %y = memref.load %own[%c1] : memref<3xf64>
    memref.store %y, %a[%i] : memref<?xf64>
    %old = memref.atomic_rmw addi %less, %count[] : (i64, memref<i64>) -> i64
    %last = arith.cmpi eq, %old, %one : i64
    scf.if %last {
      memref.dealloc %block : memref<32xi8>
    }
  }
  return
}

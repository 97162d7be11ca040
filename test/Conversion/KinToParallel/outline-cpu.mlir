// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-resolve --kin-outline-cpu \
// RUN:   | FileCheck %s --implicit-check-not='{{kin.map |kin.reduce |scf.parallel|kin_cpu.groups|vector<}}'

func.func private @twice(%x: f32) -> f32 {
  %r = arith.addf %x, %x : f32
  return %r : f32
}
// The callee is inlined into a scalar loop, which tells the runtime where it failed.
// CHECK-NOT:   @twice
// CHECK-LABEL: func.func @map(
// CHECK:         call @kin_map_begin(
// CHECK:         call @kin_parallel_for(
// CHECK:       func.func private @map.map(%{{.*}}, %{{.*}}, %[[COUNT:.*]]: index, %[[INDEX:.*]]: !llvm.ptr)
// CHECK:         kin_cpu.simd from %{{.*}} to(%[[COUNT]])
// CHECK:           arith.addf {{.*}} : f32
// CHECK:         on_failure
// CHECK:           llvm.store %{{.*}}, %[[INDEX]]
func.func @map(%x: memref<?xf32>, %y: memref<?xf32>) {
  kin.map @twice ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
  return
}

// -----

// A thread's range is cut into rows, and lanes are left to run along each.
// CHECK-LABEL: func.func @nest(
// CHECK:         call @kin_parallel_for(
// CHECK:       func.func private @nest.parallel(
// CHECK:         scf.for %[[ROW:.*]] =
// CHECK:           kin_cpu.simd
// CHECK-NEXT:      ^bb0(%[[J:.*]]: index):
// CHECK:             memref.store %[[J]], %{{.*}}[%[[ROW]], %[[J]]]
// CHECK:           {expected_trips = 3 : i64}
func.func @nest(%x: memref<?x3xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %c3) step (%c1, %c1) {
    memref.store %j, %x[%i, %j] : memref<?x3xindex>
  }
  return
}

// -----

// One function reduces each block, and then the blocks' results.
// CHECK-LABEL: func.func @sum(
// CHECK:         call @kin_parallel_for(
// CHECK:         call @sum.fold(
// CHECK:       func.func private @sum.fold(
// CHECK:         kin_cpu.reduce commutative
// CHECK:           arith.addf {{.*}} : f64
// CHECK:       func.func private @sum.parallel(
// CHECK:         call @sum.fold(
func.func @sum(%x: memref<?x?xf64>, %init: f64) -> f64 {
  %sum = kin.reduce "arith.addf" ins(%x : memref<?x?xf64>) init(%init : f64)
  return %sum : f64
}

// -----

// CHECK-LABEL: func.func @groups(
// CHECK-SAME:    %[[N:.*]]: index, %[[GRAIN:.*]]: index,
// CHECK:         call @kin_parallel_for(%{{.*}}, %{{.*}}, %[[N]], %[[GRAIN]])
// CHECK:       func.func private @groups.parallel(%{{.*}}, %[[BEGIN:.*]]: index, %[[END:.*]]: index,
// CHECK-SAME:    #kin.hardware<x86_64_v4>
// CHECK:         memref.store %[[END]], %{{.*}}[%[[BEGIN]]]
func.func @groups(%n: index, %grain: index, %x: memref<?xindex>) {
  kin_cpu.groups counts(%n) local(%n) grain(%grain) {
  ^bb0(%begin: index, %end: index, %failed_item: !llvm.ptr):
    memref.store %end, %x[%begin] : memref<?xindex>
  } {kin_cpu.hardware = #kin.hardware<x86_64_v4>}
  return
}

// -----

kin.kernel @nothing(%item: !kin.item<1>) {
  kin.return
}
func.func @not_split(%n: index) {
  // expected-error @below {{cannot outline a launch; run --kin-split-kernels first}}
  kin.launch @nothing range(%n) on cpu
  return
}

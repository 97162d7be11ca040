// RUN: kin-opt %s --split-input-file --kin-expand-indices --kin-simplify | FileCheck %s

// CHECK-LABEL: func.func @in_bounds(
// CHECK-NOT:     kin.check
// CHECK-NOT:     arith.select
func.func @in_bounds(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %later = arith.cmpi ne, %i, %c0 : index
    scf.if %later {
      %j = arith.subi %i, %c1 : index
      %from = kin.wrap_index %j, %n dim 0
      %to = kin.wrap_index %i, %n dim 0
      %x = memref.load %a[%from] : memref<?xf32>
      memref.store %x, %a[%to] : memref<?xf32>
    }
  }
  return
}

// -----

// The product may wrap around, so the branch says nothing of %i.
// CHECK-LABEL: func.func @overflow(
// CHECK:         kin.check out_of_bounds
func.func @overflow(%a: memref<8xf32>, %i: index, %x: f32) {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %times = arith.muli %i, %c4 : index
  %small = arith.cmpi ult, %times, %c8 : index
  scf.if %small {
    %to = kin.wrap_index %i, %c8 dim 0
    memref.store %x, %a[%to] : memref<8xf32>
  }
  return
}

// -----

// CHECK-LABEL: func.func @next_in_a_ring(
// CHECK-NOT:     arith.rem
// CHECK:         arith.select
// CHECK-NOT:     kin.check
func.func @next_in_a_ring(%a: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %rest = arith.remsi %next, %n : index
    %to = kin.wrap_index %rest, %n dim 0
    memref.store %i, %a[%to] : memref<?xindex>
  }
  return
}

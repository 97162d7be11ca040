// What each pass leaves. The other tests here check values.
// RUN: kin-opt %s --kin-correct-ops | FileCheck %s --check-prefix=OPS
// RUN: kin-opt %s --kin-affine-to-scf | FileCheck %s --check-prefix=AFFINE
// RUN: kin-opt %s --kin-expand-allocations | FileCheck %s --check-prefix=ALLOCATIONS
// RUN: kin-opt %s --kin-expand-accesses | FileCheck %s --check-prefix=ACCESSES
// RUN: kin-opt %s --kin-expand-vectors | FileCheck %s --check-prefix=VECTORS
// RUN: kin-opt %s --kin-scf-to-branches | FileCheck %s --check-prefix=BRANCHES

// OPS-LABEL: func.func @mask_becomes_select(
// OPS-SAME:    %[[V:.*]]: vector<4xi32>, %[[MASK:.*]]: vector<4xi1>
// OPS-NEXT:    %[[NEUTRAL:.*]] = arith.constant dense<2147483647>
// OPS-NEXT:    %[[LANES:.*]] = arith.select %[[MASK]], %[[V]], %[[NEUTRAL]]
// OPS-NEXT:    = vector.reduction <minsi>, %[[LANES]]
func.func @mask_becomes_select(%v: vector<4xi32>, %mask: vector<4xi1>) -> i32 {
  %r = vector.mask %mask { vector.reduction <minsi>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %r : i32
}

// AFFINE-LABEL: func.func @ceildiv_negates_nothing(
// AFFINE-SAME:    %[[N:.*]]: index
// AFFINE:         %[[Q:.*]] = arith.ceildivsi %[[N]]
// AFFINE-NEXT:    return %[[Q]]
func.func @ceildiv_negates_nothing(%n: index) -> index {
  %q = affine.apply affine_map<(i) -> (i ceildiv 3)>(%n)
  return %q : index
}

// ALLOCATIONS-LABEL: func.func @clone_becomes_copy(
// ALLOCATIONS-SAME:    %[[A:.*]]: memref<4xf32>
// ALLOCATIONS-NEXT:    %[[NEW:.*]] = memref.alloc()
// ALLOCATIONS-NEXT:    memref.copy %[[A]], %[[NEW]]
func.func @clone_becomes_copy(%a: memref<4xf32>) -> memref<4xf32> {
  %copy = bufferization.clone %a : memref<4xf32> to memref<4xf32>
  return %copy : memref<4xf32>
}

// ACCESSES-LABEL: func.func @transfer_is_unrolled(
// ACCESSES-NOT:     memref.alloca
// ACCESSES-COUNT-2: vector.transfer_read {{.*}} vector<4xf32>
func.func @transfer_is_unrolled(%a: memref<2x4xf32>, %i: index, %pad: f32) -> vector<2x4xf32> {
  %v = vector.transfer_read %a[%i, %i], %pad {in_bounds = [true, true]} : memref<2x4xf32>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}

// ACCESSES-LABEL: func.func @view_is_expanded(
// ACCESSES:         memref.reinterpret_cast {{.*}} sizes: [8], strides: [1]
func.func @view_is_expanded(%a: memref<2x4xf32>) -> memref<8xf32> {
  %flat = memref.collapse_shape %a [[0, 1]] : memref<2x4xf32> into memref<8xf32>
  return %flat : memref<8xf32>
}

// VECTORS-LABEL: func.func @mask_becomes_comparison(
// VECTORS:         arith.constant dense<[0, 1, 2, 3]> : vector<4xi64>
// VECTORS:         arith.cmpi
func.func @mask_becomes_comparison(%n: index) -> vector<4xi1> {
  %mask = vector.create_mask %n : vector<4xi1>
  return %mask : vector<4xi1>
}

// The last trip is found from the counter, and not from its sum with the step.
// BRANCHES-LABEL: func.func @counter_cannot_wrap(
// BRANCHES:       ^[[BODY:bb[0-9]+]](%[[I:.*]]: i8):
// BRANCHES:         %[[NEXT:.*]] = arith.addi %[[I]]
// BRANCHES:         %[[MORE:[0-9]+]] = arith.cmpi slt, %[[I]],
// BRANCHES-NEXT:    cf.cond_br %[[MORE]], ^[[BODY]](%[[NEXT]] : i8)
func.func @counter_cannot_wrap(%begin: i8, %end: i8, %step: i8) {
  scf.for %i = %begin to %end step %step : i8 {
    vector.print %i : i8
  }
  return
}

// RUN: kin-opt %s --split-input-file --kin-resolve --kin-assign-hardware \
// RUN:   --kin-expand-assignments | FileCheck %s --implicit-check-not=kin.assign

!row = memref<?xf32, strided<[?], offset: ?>>

// Each site checks its own shapes, and both share one loop.
// CHECK-LABEL: func.func @shared(
// CHECK-SAME:    %[[X:[^:]*]]: {{.*}}, %[[Y:[^:]*]]: {{.*}})
// CHECK:         kin.check shape {{.*}} "cannot assign an axis of size {0} to one of size {1}"
// CHECK:         call @assign(%[[X]], %[[Y]]) {always_inline}
// CHECK:         kin.check shape
// CHECK:         call @assign(%[[Y]], %[[X]]) {always_inline}
// CHECK-LABEL: func.func private @assign(
// CHECK:         call @assign.parallel({{.*}}) {no_inline}
// CHECK:         call @assign.copying({{.*}}) {no_inline}
// CHECK:         scf.for
// CHECK:           arith.negf
// CHECK-LABEL: func.func private @assign.parallel(
// CHECK-NEXT:    kin.map "arith.negf"
// CHECK-LABEL: func.func private @assign.copying(
// CHECK:         memref.alloc
// CHECK:         arith.negf
// CHECK:         memref.dealloc
// CHECK-NOT:   func.func
func.func @shared(%x: !row, %y: !row) {
  kin.map "arith.negf" ins(%x : !row) outs(%y : !row) {kin.assign}
  kin.map "arith.negf" ins(%y : !row) outs(%x : !row) {kin.assign}
  return
}

// -----

// A new array with its source's sizes neither broadcasts nor overlaps it.
// CHECK-LABEL: func.func @fresh(
// CHECK-NOT:     {{kin.check|arith.select|assign.copying}}
// CHECK:       func.func private @assign.parallel(
// CHECK:         kin.map
func.func @fresh(%x: memref<?xf32>) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %y = memref.alloc(%n) : memref<?xf32>
  kin.map "arith.negf" ins(%x : memref<?xf32>) outs(%y : memref<?xf32>) {kin.assign}
  return %y : memref<?xf32>
}

// -----

func.func private @same(%x: f32) -> f32 {
  return %x : f32
}
func.func private @checked(%x: f32) -> f32 {
  %is_number = arith.cmpf oeq, %x, %x : f32
  cf.assert %is_number, "not a number"
  return %x : f32
}
func.func private @fill(%x: f32, %y: memref<?xf32>) {
  kin.map @same ins(%x : f32) outs(%y : memref<?xf32>) {kin.assign}
  return
}

// These are only loops: a small target, a callee that can fail, a map that is
// marked serial, and one that a parallel loop calls.
// CHECK-NOT:   kin.map
// CHECK-LABEL: func.func @only_loops(
// CHECK-NOT:   kin.map
func.func @only_loops(%x: f32, %small: memref<8xf32>, %y: memref<?xf32>) {
  kin.map @same ins(%x : f32) outs(%small : memref<8xf32>) {kin.assign}
  kin.map @checked ins(%x : f32) outs(%y : memref<?xf32>) {kin.assign}
  kin.map @same ins(%x : f32) outs(%y : memref<?xf32>) {kin.assign, kin.serial}
  scf.forall (%i) in (1) {
    func.call @fill(%x, %y) : (f32, memref<?xf32>) -> ()
  }
  return
}

// -----

!row = memref<?xf32, strided<[?], offset: ?>>

// CHECK-LABEL: func.func @in_place(
// CHECK:         %[[DONE:.*]] = call @assign(
// CHECK-NEXT:    kin.check shape %[[DONE]], "in a kernel or on a device
// CHECK-NOT:   {{kin.map|memref.alloc}}
func.func @in_place(%x: !row, %y: !row) {
  kin.map "arith.negf" ins(%x : !row) outs(%y : !row) {kin.assign, kin.in_place}
  return
}

// RUN: kin-opt %s --kin-to-loops | FileCheck %s --implicit-check-not='{{kin.map |kin.reduce |kin_|llvm}}'

// Stock tools can take the result on.
// RUN: kin-opt %s --kin-to-loops | mlir-opt --allow-unregistered-dialect \
// RUN:   --convert-scf-to-cf | FileCheck %s --check-prefix=STOCK
// STOCK: cf.cond_br

func.func private @first(%a: f32, %b: f32) -> f32 {
  return %a : f32
}

// A fresh output needs no copy of the input, and static shapes no check.
// CHECK-LABEL: func.func @fresh(
// CHECK-NOT:     {{cf.assert|scf.if}}
// CHECK:         scf.parallel (%[[I:.*]], %[[J:.*]]) =
// CHECK:           %[[X:.*]] = memref.load %{{.*}}[%[[J]]]
// CHECK:           %[[Y:.*]] = math.exp %[[X]]
// CHECK:           memref.store %[[Y]], %{{.*}}[%[[I]], %[[J]]]
func.func @fresh(%x: memref<3xf32>) -> memref<2x3xf32> {
  %y = memref.alloc() : memref<2x3xf32>
  kin.map "math.exp" ins(%x : memref<3xf32>) outs(%y : memref<2x3xf32>)
  return %y : memref<2x3xf32>
}

// CHECK-LABEL: func.func @crosses_hardware(
// CHECK:         cf.assert %{{.*}}, "cannot broadcast input 1
// CHECK:         scf.parallel
// CHECK:           func.call @first{{.*}} {no_inline}
func.func @crosses_hardware(%x: memref<?xf32>, %y: memref<?xf32>) {
  kin.map @first ins(%x, %y : memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>) on dpu
  return
}

// CHECK-LABEL: func.func @commutative(
// CHECK:         scf.parallel
// CHECK:           scf.reduce(
// CHECK:             arith.maximumf
func.func @commutative(%x: memref<?xf32>, %init: f32) -> f32 {
  %r = kin.reduce "arith.maximumf" ins(%x : memref<?xf32>) init(%init : f32)
  return %r : f32
}

// CHECK-LABEL: func.func @ordered(
// CHECK:         scf.parallel
// CHECK-NOT:       scf.reduce(
// CHECK:         return
func.func @ordered(%x: memref<?xf32>, %init: f32) -> f32 {
  %r = kin.reduce @first ins(%x : memref<?xf32>) init(%init : f32)
  return %r : f32
}

// CHECK-LABEL: func.func @forall(
// CHECK:         scf.parallel
func.func @forall(%x: memref<8xindex>) {
  scf.forall (%i) in (8) {
    memref.store %i, %x[%i] : memref<8xindex>
  }
  return
}

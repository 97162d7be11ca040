// RUN: kin-opt %s --kin-expand-to-loops | FileCheck %s --implicit-check-not='{{ (linalg|index)\.[a-z]+ }}'

// CHECK-LABEL: func.func @the_host_keeps_its_op_for_a_step(
// CHECK:         kin.check {{.*}}shape mismatch in linalg.copy: operand 2
// CHECK:         linalg.copy {kin.checked}
func.func @the_host_keeps_its_op_for_a_step(%a: memref<?xf32>, %b: memref<?xf32>) {
  linalg.copy ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  return
}

// CHECK-LABEL: func.func @so_does_a_device(
// CHECK:         kin.check {{.*}}shape mismatch in linalg.copy: operand 2
// CHECK:         linalg.copy {kin.checked}
func.func @so_does_a_device(%a: memref<?xf32>, %b: memref<?xf32>)
    attributes {kin.hardware = #kin.hardware<spirv>} {
  linalg.copy ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  return
}

// CHECK-LABEL: func.func @effects_keep_their_order(
// CHECK:         scf.for
// CHECK:           vector.print
func.func @effects_keep_their_order(%a: memref<?xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<?xf32>) {
  ^body(%x: f32):
    vector.print %x : f32
    linalg.yield %x : f32
  }
  return
}

// CHECK-LABEL: func.func @softmax(
// CHECK:         arith.maxnumf
// CHECK:         math.exp
// CHECK:         arith.divf
func.func @softmax(%a: memref<8xf32>, %n: index)
    attributes {kin.hardware = #kin.hardware<spirv>} {
  scf.forall (%i) in (%n) {
    linalg.softmax dimension(0) ins(%a : memref<8xf32>) outs(%a : memref<8xf32>)
  }
  return
}

// CHECK-LABEL: func.func @forall(
// CHECK:         scf.parallel
func.func @forall(%n: index) {
  scf.forall (%i) in (%n) {}
  return
}

// CHECK-LABEL: func.func @index_ops(
// CHECK-SAME:    %[[A:.*]]: index, %[[B:.*]]: index
// CHECK:         %[[Q:.*]] = arith.ceildivsi %[[A]], %[[B]]
// CHECK:         arith.cmpi ult, %[[Q]], %[[B]]
func.func @index_ops(%a: index, %b: index) -> i1 {
  %q = index.ceildivs %a, %b
  %less = index.cmp ult(%q, %b)
  return %less : i1
}

// A schedule's tiles and vectors stay as they are, and its script is dropped.
// RUN: kin-opt %s --transform-interpreter -o %t.mlir
// RUN: kin-opt %t.mlir --kin-to-llvm | FileCheck %s --implicit-check-not=transform.
// RUN: kin-run %t.mlir --input=2 | FileCheck %s --check-prefix=VALUE

// CHECK-COUNT-4: llvm.intr.fmuladd({{.*}}) : (vector<16xf32>,
// VALUE: 130

!matrix = tensor<32x32xf32>

func.func @main(%x: f32) -> f32 {
  %a = tensor.splat %x : !matrix
  %product = linalg.matmul ins(%a, %a : !matrix, !matrix) outs(%a : !matrix) -> !matrix
  %last = arith.constant 31 : index
  %y = tensor.extract %product[%last, %last] : !matrix
  return %y : f32
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %threads = transform.structured.tile_using_forall %matmul tile_sizes [4, 16]
        : (!op) -> (!op, !op)
    %term, %loop = transform.structured.tile_using_for %tile tile_sizes [0, 0, 1]
        : (!op) -> (!op, !op)
    %function = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.structured.vectorize_children_and_apply_patterns %function : (!op) -> !op
    transform.yield
  }
}

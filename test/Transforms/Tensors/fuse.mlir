// RUN: kin-opt %s --kin-resolve --kin-fuse | FileCheck %s

!matrix = tensor<8x8xf32>

// CHECK-LABEL: @chain_into_a_reduction
//       CHECK: iterator_types = ["parallel", "reduction"]} ins(%arg0 :
//       CHECK: math.exp
//  CHECK-NEXT: arith.addf
//   CHECK-NOT: linalg.generic
func.func @chain_into_a_reduction(%x: !matrix, %init: tensor<8xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : !matrix
  %turned = linalg.transpose ins(%x : !matrix) outs(%empty : !matrix) permutation = [1, 0]
  %powers = linalg.exp ins(%turned : !matrix) outs(%empty : !matrix) -> !matrix
  %sums = linalg.reduce { arith.addf } ins(%powers : !matrix) outs(%init : tensor<8xf32>)
      dimensions = [1]
  return %sums : tensor<8xf32>
}

// A matmul would compute each power eight times.
// CHECK-LABEL: @nothing_is_computed_twice
//       CHECK: math.exp
//  CHECK-NEXT: linalg.yield
//   CHECK-NOT: math.exp
func.func @nothing_is_computed_twice(%x: !matrix) -> !matrix {
  %empty = tensor.empty() : !matrix
  %powers = linalg.exp ins(%x : !matrix) outs(%empty : !matrix) -> !matrix
  %y = linalg.matmul ins(%powers, %x : !matrix, !matrix) outs(%x : !matrix) -> !matrix
  return %y : !matrix
}

kin.function @twice
kin.overload @twice on generic (%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  kin.return %y : f32
}

// CHECK-LABEL: @through_an_overload
//       CHECK: linalg.generic
//   CHECK-NOT: linalg.generic
//       CHECK: arith.addf
//  CHECK-NEXT: math.sqrt
//   CHECK-NOT: linalg.generic
func.func @through_an_overload(%x: !matrix) -> !matrix {
  %empty = tensor.empty() : !matrix
  %doubled = linalg.map ins(%x : !matrix) outs(%empty : !matrix) (%a: f32, %out: f32) {
    %b = kin.dispatch @twice(%a) : (f32) -> f32
    linalg.yield %b : f32
  }
  %y = linalg.sqrt ins(%doubled : !matrix) outs(%empty : !matrix) -> !matrix
  return %y : !matrix
}

// CHECK-LABEL: @reshaped_fill
//   CHECK-NOT: tensor.expand_shape
//       CHECK: outs({{.*}} : tensor<8x8xf32>)
//   CHECK-NOT: tensor.expand_shape
func.func @reshaped_fill(%x: !matrix, %start: f32) -> !matrix {
  %empty = tensor.empty() : tensor<64xf32>
  %flat = linalg.fill ins(%start : f32) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
  %init = tensor.expand_shape %flat [[0, 1]] output_shape [8, 8] : tensor<64xf32> into !matrix
  %y = linalg.matmul ins(%x, %x : !matrix, !matrix) outs(%init : !matrix) -> !matrix
  return %y : !matrix
}

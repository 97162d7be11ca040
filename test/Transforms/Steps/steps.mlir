// RUN: kin-opt %s --kin-to-llvm='hardware=x86_64_v3 explain' -o /dev/null 2>&1 | FileCheck %s

// The transpose, the bias and the activation all join the matmul's step.
//     CHECK: remark: the op runs as the step: contraction 96x128x64 + elementwise
//     CHECK: remark: the contraction has tiles of 6x16 on x86_64_v3
// CHECK-NOT: the step: elementwise
func.func @layer(%x: tensor<96x64xf32>, %w: tensor<128x64xf32>, %bias: tensor<128xf32>)
    -> tensor<96x128xf32> {
  %empty_w = tensor.empty() : tensor<64x128xf32>
  %turned = linalg.transpose ins(%w : tensor<128x64xf32>) outs(%empty_w : tensor<64x128xf32>)
      permutation = [1, 0]
  %empty = tensor.empty() : tensor<96x128xf32>
  %start = linalg.broadcast ins(%bias : tensor<128xf32>) outs(%empty : tensor<96x128xf32>)
      dimensions = [0]
  %product = linalg.matmul ins(%x, %turned : tensor<96x64xf32>, tensor<64x128xf32>)
      outs(%start : tensor<96x128xf32>) -> tensor<96x128xf32>
  %y = math.tanh %product : tensor<96x128xf32>
  return %y : tensor<96x128xf32>
}

// A softmax has lanes along any axis.
//     CHECK: remark: the op runs as the step: reduction ?x?
//     CHECK: remark: the loop is vectorized
// CHECK-NOT: scalar
func.func @columns(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.softmax dimension(0) ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>)
      -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// A program from another compiler: linalg on tensors, with nothing of Kin in it.
// It returns relu(a @ b). docs/guides/accelerator.md offloads its matmul.

func.func @main(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>) -> tensor<2x2xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %product = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x2xf32>)
      outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  %relu = linalg.max ins(%product, %zeros : tensor<2x2xf32>, tensor<2x2xf32>)
      outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %relu : tensor<2x2xf32>
}

// Three layers, as an importer writes them. It knows nothing of Kin or Acme.

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (j)>

func.func @main(%x: tensor<2x4xf32>) -> tensor<2x3xf32> {
  %zero = arith.constant 0.0 : f32

  %w1 = arith.constant dense<0.5> : tensor<4x16xf32>
  %e1 = tensor.empty() : tensor<2x16xf32>
  %z1 = linalg.fill ins(%zero : f32) outs(%e1 : tensor<2x16xf32>) -> tensor<2x16xf32>
  %p1 = linalg.matmul ins(%x, %w1 : tensor<2x4xf32>, tensor<4x16xf32>) outs(%z1 : tensor<2x16xf32>) -> tensor<2x16xf32>
  %b1 = arith.constant dense<[-1.0, 2.0, -2.0, 0.0, -2.0, 1.0, 1.0, 1.0, 1.0, -1.0, -2.0, 1.0, -2.0, 1.0, 1.0, 2.0]> : tensor<16xf32>
  %s1 = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%p1, %b1 : tensor<2x16xf32>, tensor<16xf32>) outs(%e1 : tensor<2x16xf32>) {
  ^bb0(%term: f32, %bias: f32, %unused: f32):
    %sum = arith.addf %term, %bias : f32
    linalg.yield %sum : f32
  } -> tensor<2x16xf32>
  %y1 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%s1 : tensor<2x16xf32>) outs(%e1 : tensor<2x16xf32>) {
  ^bb0(%sum: f32, %unused: f32):
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  } -> tensor<2x16xf32>

  %w2 = arith.constant dense<0.125> : tensor<16x16xf32>
  %e2 = tensor.empty() : tensor<2x16xf32>
  %z2 = linalg.fill ins(%zero : f32) outs(%e2 : tensor<2x16xf32>) -> tensor<2x16xf32>
  %p2 = linalg.matmul ins(%y1, %w2 : tensor<2x16xf32>, tensor<16x16xf32>) outs(%z2 : tensor<2x16xf32>) -> tensor<2x16xf32>
  %b2 = arith.constant dense<[-2.0, 1.0, 0.0, -1.0, 2.0, -2.0, 0.0, -2.0, -2.0, -2.0, 2.0, -2.0, 1.0, -1.0, 1.0, -2.0]> : tensor<16xf32>
  %s2 = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%p2, %b2 : tensor<2x16xf32>, tensor<16xf32>) outs(%e2 : tensor<2x16xf32>) {
  ^bb0(%term: f32, %bias: f32, %unused: f32):
    %sum = arith.addf %term, %bias : f32
    linalg.yield %sum : f32
  } -> tensor<2x16xf32>
  %y2 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%s2 : tensor<2x16xf32>) outs(%e2 : tensor<2x16xf32>) {
  ^bb0(%sum: f32, %unused: f32):
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  } -> tensor<2x16xf32>

  %w3 = arith.constant dense<0.25> : tensor<16x3xf32>
  %e3 = tensor.empty() : tensor<2x3xf32>
  %z3 = linalg.fill ins(%zero : f32) outs(%e3 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %p3 = linalg.matmul ins(%y2, %w3 : tensor<2x16xf32>, tensor<16x3xf32>) outs(%z3 : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %p3 : tensor<2x3xf32>
}

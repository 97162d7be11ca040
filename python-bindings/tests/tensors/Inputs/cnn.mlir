// A small CNN, as JAX and the StableHLO lowering write it. test_models.py has it
// in NumPy.

#map = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d3, d2, d0, d1)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3, d1)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d1)>
#map5 = affine_map<(d0, d1, d2, d3) -> ()>
#map6 = affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2 * 2 + d4, d3 * 2 + d5)>
#map7 = affine_map<(d0, d1, d2, d3, d4, d5) -> (d4, d5)>
#map8 = affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d3)>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, d1)>
#map10 = affine_map<(d0, d1) -> (d0, d1)>
#map11 = affine_map<(d0, d1) -> (d0)>
#map12 = affine_map<(d0) -> (d0)>
#map13 = affine_map<(d0, d1) -> (d0, 0)>
module @jit_cnn {
  func.func public @main(%arg0: tensor<2x3x20x20xf32>, %arg1: tensor<12x3x3x3xf32>, %arg2: tensor<12xf32>, %arg3: tensor<20x12x3x3xf32>, %arg4: tensor<20x10xf32>) -> tensor<2x10xf32> {
    %cst = arith.constant 0xFF800000 : f32
    %cst_0 = arith.constant 2.500000e+01 : f32
    %cst_1 = arith.constant 0.000000e+00 : f32
    %cst_2 = arith.constant dense<0xFF800000> : tensor<f32>
    %0 = tensor.empty() : tensor<2x20x20x3xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x3x20x20xf32>) outs(%0 : tensor<2x20x20x3xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x20x20x3xf32>
    %2 = tensor.empty() : tensor<3x3x3x12xf32>
    %3 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<12x3x3x3xf32>) outs(%2 : tensor<3x3x3x12xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x3x3x12xf32>
    %4 = tensor.empty() : tensor<2x20x20x12xf32>
    %5 = linalg.fill ins(%cst_1 : f32) outs(%4 : tensor<2x20x20x12xf32>) -> tensor<2x20x20x12xf32>
    %padded = tensor.pad %1 low[0, 1, 1, 0] high[0, 1, 1, 0] {
    ^bb0(%arg5: index, %arg6: index, %arg7: index, %arg8: index):
      tensor.yield %cst_1 : f32
    } : tensor<2x20x20x3xf32> to tensor<2x22x22x3xf32>
    %6 = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} ins(%padded, %3 : tensor<2x22x22x3xf32>, tensor<3x3x3x12xf32>) outs(%5 : tensor<2x20x20x12xf32>) -> tensor<2x20x20x12xf32>
    %7 = tensor.empty() : tensor<2x12x20x20xf32>
    %8 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%6 : tensor<2x20x20x12xf32>) outs(%7 : tensor<2x12x20x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x12x20x20xf32>
    %9 = tensor.empty() : tensor<2x12x20x20xf32>
    %10 = linalg.generic {indexing_maps = [#map4, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg2 : tensor<12xf32>) outs(%9 : tensor<2x12x20x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x12x20x20xf32>
    %11 = tensor.empty() : tensor<2x12x20x20xf32>
    %12 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%8, %10 : tensor<2x12x20x20xf32>, tensor<2x12x20x20xf32>) outs(%11 : tensor<2x12x20x20xf32>) {
    ^bb0(%in: f32, %in_4: f32, %out: f32):
      %56 = arith.addf %in, %in_4 : f32
      linalg.yield %56 : f32
    } -> tensor<2x12x20x20xf32>
    %13 = tensor.empty() : tensor<2x12x20x20xf32>
    %14 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%12 : tensor<2x12x20x20xf32>) outs(%13 : tensor<2x12x20x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %56 = arith.maximumf %in, %cst_1 : f32
      linalg.yield %56 : f32
    } -> tensor<2x12x20x20xf32>
    %15 = tensor.empty() : tensor<2x12x10x10xf32>
    %16 = linalg.generic {indexing_maps = [#map5, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_2 : tensor<f32>) outs(%15 : tensor<2x12x10x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x12x10x10xf32>
    %17 = tensor.empty() : tensor<2x2xf32>
    %18 = linalg.generic {indexing_maps = [#map6, #map7, #map8], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%14, %17 : tensor<2x12x20x20xf32>, tensor<2x2xf32>) outs(%16 : tensor<2x12x10x10xf32>) {
    ^bb0(%in: f32, %in_4: f32, %out: f32):
      %56 = arith.maximumf %out, %in : f32
      linalg.yield %56 : f32
    } -> tensor<2x12x10x10xf32>
    %19 = tensor.empty() : tensor<2x10x10x12xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%18 : tensor<2x12x10x10xf32>) outs(%19 : tensor<2x10x10x12xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x10x10x12xf32>
    %21 = tensor.empty() : tensor<3x3x12x20xf32>
    %22 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg3 : tensor<20x12x3x3xf32>) outs(%21 : tensor<3x3x12x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x3x12x20xf32>
    %23 = tensor.empty() : tensor<2x5x5x20xf32>
    %24 = linalg.fill ins(%cst_1 : f32) outs(%23 : tensor<2x5x5x20xf32>) -> tensor<2x5x5x20xf32>
    %padded_3 = tensor.pad %20 low[0, 1, 1, 0] high[0, 1, 1, 0] {
    ^bb0(%arg5: index, %arg6: index, %arg7: index, %arg8: index):
      tensor.yield %cst_1 : f32
    } : tensor<2x10x10x12xf32> to tensor<2x12x12x12xf32>
    %25 = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%padded_3, %22 : tensor<2x12x12x12xf32>, tensor<3x3x12x20xf32>) outs(%24 : tensor<2x5x5x20xf32>) -> tensor<2x5x5x20xf32>
    %26 = tensor.empty() : tensor<2x20x5x5xf32>
    %27 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%25 : tensor<2x5x5x20xf32>) outs(%26 : tensor<2x20x5x5xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x20x5x5xf32>
    %28 = tensor.empty() : tensor<2x20x5x5xf32>
    %29 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%27 : tensor<2x20x5x5xf32>) outs(%28 : tensor<2x20x5x5xf32>) {
    ^bb0(%in: f32, %out: f32):
      %56 = arith.maximumf %in, %cst_1 : f32
      linalg.yield %56 : f32
    } -> tensor<2x20x5x5xf32>
    %30 = tensor.empty() : tensor<2x20xf32>
    %31 = linalg.fill ins(%cst_1 : f32) outs(%30 : tensor<2x20xf32>) -> tensor<2x20xf32>
    %32 = linalg.generic {indexing_maps = [#map1, #map9], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%29 : tensor<2x20x5x5xf32>) outs(%31 : tensor<2x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %56 = arith.addf %out, %in : f32
      linalg.yield %56 : f32
    } -> tensor<2x20xf32>
    %33 = tensor.empty() : tensor<2x20xf32>
    %34 = linalg.generic {indexing_maps = [#map10, #map10], iterator_types = ["parallel", "parallel"]} ins(%32 : tensor<2x20xf32>) outs(%33 : tensor<2x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      %56 = arith.divf %in, %cst_0 : f32
      linalg.yield %56 : f32
    } -> tensor<2x20xf32>
    %35 = tensor.empty() : tensor<2x10xf32>
    %36 = linalg.fill ins(%cst_1 : f32) outs(%35 : tensor<2x10xf32>) -> tensor<2x10xf32>
    %37 = linalg.matmul ins(%34, %arg4 : tensor<2x20xf32>, tensor<20x10xf32>) outs(%36 : tensor<2x10xf32>) -> tensor<2x10xf32>
    %38 = tensor.empty() : tensor<2xf32>
    %39 = linalg.fill ins(%cst : f32) outs(%38 : tensor<2xf32>) -> tensor<2xf32>
    %40 = linalg.generic {indexing_maps = [#map10, #map11], iterator_types = ["parallel", "reduction"]} ins(%37 : tensor<2x10xf32>) outs(%39 : tensor<2xf32>) {
    ^bb0(%in: f32, %out: f32):
      %56 = arith.maximumf %out, %in : f32
      linalg.yield %56 : f32
    } -> tensor<2xf32>
    %41 = tensor.empty() : tensor<2x10xf32>
    %42 = linalg.generic {indexing_maps = [#map11, #map10], iterator_types = ["parallel", "parallel"]} ins(%40 : tensor<2xf32>) outs(%41 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x10xf32>
    %43 = tensor.empty() : tensor<2x10xf32>
    %44 = linalg.generic {indexing_maps = [#map10, #map10, #map10], iterator_types = ["parallel", "parallel"]} ins(%37, %42 : tensor<2x10xf32>, tensor<2x10xf32>) outs(%43 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %in_4: f32, %out: f32):
      %56 = arith.subf %in, %in_4 : f32
      linalg.yield %56 : f32
    } -> tensor<2x10xf32>
    %45 = tensor.empty() : tensor<2x10xf32>
    %46 = linalg.generic {indexing_maps = [#map10, #map10], iterator_types = ["parallel", "parallel"]} ins(%44 : tensor<2x10xf32>) outs(%45 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      %56 = math.exp %in : f32
      linalg.yield %56 : f32
    } -> tensor<2x10xf32>
    %47 = tensor.empty() : tensor<2xf32>
    %48 = linalg.fill ins(%cst_1 : f32) outs(%47 : tensor<2xf32>) -> tensor<2xf32>
    %49 = linalg.generic {indexing_maps = [#map10, #map11], iterator_types = ["parallel", "reduction"]} ins(%46 : tensor<2x10xf32>) outs(%48 : tensor<2xf32>) {
    ^bb0(%in: f32, %out: f32):
      %56 = arith.addf %out, %in : f32
      linalg.yield %56 : f32
    } -> tensor<2xf32>
    %50 = tensor.empty() : tensor<2xf32>
    %51 = linalg.generic {indexing_maps = [#map12, #map12], iterator_types = ["parallel"]} ins(%49 : tensor<2xf32>) outs(%50 : tensor<2xf32>) {
    ^bb0(%in: f32, %out: f32):
      %56 = math.log %in : f32
      linalg.yield %56 : f32
    } -> tensor<2xf32>
    %expanded = tensor.expand_shape %51 [[0, 1]] output_shape [2, 1] : tensor<2xf32> into tensor<2x1xf32>
    %52 = tensor.empty() : tensor<2x10xf32>
    %53 = linalg.generic {indexing_maps = [#map13, #map10], iterator_types = ["parallel", "parallel"]} ins(%expanded : tensor<2x1xf32>) outs(%52 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x10xf32>
    %54 = tensor.empty() : tensor<2x10xf32>
    %55 = linalg.generic {indexing_maps = [#map10, #map10, #map10], iterator_types = ["parallel", "parallel"]} ins(%44, %53 : tensor<2x10xf32>, tensor<2x10xf32>) outs(%54 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %in_4: f32, %out: f32):
      %56 = arith.subf %in, %in_4 : f32
      linalg.yield %56 : f32
    } -> tensor<2x10xf32>
    return %55 : tensor<2x10xf32>
  }
}

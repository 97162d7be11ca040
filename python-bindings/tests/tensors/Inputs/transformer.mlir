// A transformer layer with three heads, for any number of tokens, as torch-mlir
// converts it from ONNX. test_models.py has it in NumPy.

#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> ()>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map3 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1) -> (d0, 0)>
#map6 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<?x48xf32>, %arg1: tensor<48x48xf32>, %arg2: tensor<48x48xf32>, %arg3: tensor<48x48xf32>, %arg4: tensor<48xf32>, %arg5: tensor<48xf32>, %arg6: tensor<80x48xf32>, %arg7: tensor<80x48xf32>) -> tensor<?x48xf32> {
    %true = arith.constant true
    %c1_i64 = arith.constant 1 : i64
    %c0_i64 = arith.constant 0 : i64
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant dense<2.500000e-01> : tensor<f32>
    %c48_i64 = arith.constant 48 : i64
    %cst_2 = arith.constant 4.800000e+01 : f32
    %cst_3 = arith.constant 9.99999974E-6 : f32
    %dim = tensor.dim %arg0, %c0 : tensor<?x48xf32>
    %0 = tensor.empty(%dim) : tensor<?x48xf32>
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %2 = linalg.matmul ins(%arg0, %arg1 : tensor<?x48xf32>, tensor<48x48xf32>) outs(%1 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %expanded = tensor.expand_shape %2 [[0], [1, 2]] output_shape [%dim, 3, 16] : tensor<?x48xf32> into tensor<?x3x16xf32>
    %3 = tensor.empty(%dim) : tensor<3x?x16xf32>
    %transposed = linalg.transpose ins(%expanded : tensor<?x3x16xf32>) outs(%3 : tensor<3x?x16xf32>) permutation = [1, 0, 2]
    %4 = linalg.matmul ins(%arg0, %arg2 : tensor<?x48xf32>, tensor<48x48xf32>) outs(%1 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %expanded_4 = tensor.expand_shape %4 [[0], [1, 2]] output_shape [%dim, 3, 16] : tensor<?x48xf32> into tensor<?x3x16xf32>
    %5 = tensor.empty(%dim) : tensor<3x16x?xf32>
    %transposed_5 = linalg.transpose ins(%expanded_4 : tensor<?x3x16xf32>) outs(%5 : tensor<3x16x?xf32>) permutation = [1, 2, 0]
    %6 = tensor.empty(%dim, %dim) : tensor<3x?x?xf32>
    %7 = linalg.fill ins(%cst : f32) outs(%6 : tensor<3x?x?xf32>) -> tensor<3x?x?xf32>
    %8 = linalg.batch_matmul ins(%transposed, %transposed_5 : tensor<3x?x16xf32>, tensor<3x16x?xf32>) outs(%7 : tensor<3x?x?xf32>) -> tensor<3x?x?xf32>
    %9 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8, %cst_1 : tensor<3x?x?xf32>, tensor<f32>) outs(%6 : tensor<3x?x?xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.mulf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<3x?x?xf32>
    %10 = tensor.empty(%dim) : tensor<3x?xi64>
    %11 = linalg.fill ins(%c0_i64 : i64) outs(%10 : tensor<3x?xi64>) -> tensor<3x?xi64>
    %12 = tensor.empty(%dim) : tensor<3x?xf32>
    %13 = linalg.fill ins(%cst_0 : f32) outs(%12 : tensor<3x?xf32>) -> tensor<3x?xf32>
    %14:2 = linalg.generic {indexing_maps = [#map, #map2, #map2], iterator_types = ["parallel", "parallel", "reduction"]} ins(%9 : tensor<3x?x?xf32>) outs(%13, %11 : tensor<3x?xf32>, tensor<3x?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_11: i64):
      %61 = linalg.index 2 : index
      %62 = arith.index_cast %61 : index to i64
      %63 = arith.maximumf %in, %out : f32
      %64 = arith.cmpf ogt, %in, %out : f32
      %65 = arith.select %64, %62, %out_11 : i64
      linalg.yield %63, %65 : f32, i64
    } -> (tensor<3x?xf32>, tensor<3x?xi64>)
    %expanded_6 = tensor.expand_shape %14#0 [[0], [1, 2]] output_shape [3, %dim, 1] : tensor<3x?xf32> into tensor<3x?x1xf32>
    %15 = linalg.generic {indexing_maps = [#map, #map3, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%9, %expanded_6 : tensor<3x?x?xf32>, tensor<3x?x1xf32>) outs(%6 : tensor<3x?x?xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.subf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<3x?x?xf32>
    %16 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%15 : tensor<3x?x?xf32>) outs(%6 : tensor<3x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %61 = math.exp %in : f32
      linalg.yield %61 : f32
    } -> tensor<3x?x?xf32>
    %17 = tensor.empty(%dim) : tensor<3x?x1xf32>
    %18 = linalg.fill ins(%cst : f32) outs(%17 : tensor<3x?x1xf32>) -> tensor<3x?x1xf32>
    %19 = linalg.generic {indexing_maps = [#map, #map3], iterator_types = ["parallel", "parallel", "reduction"]} ins(%16 : tensor<3x?x?xf32>) outs(%18 : tensor<3x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %61 = arith.addf %in, %out : f32
      linalg.yield %61 : f32
    } -> tensor<3x?x1xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map3, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%16, %19 : tensor<3x?x?xf32>, tensor<3x?x1xf32>) outs(%6 : tensor<3x?x?xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.divf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<3x?x?xf32>
    %21 = linalg.matmul ins(%arg0, %arg3 : tensor<?x48xf32>, tensor<48x48xf32>) outs(%1 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %expanded_7 = tensor.expand_shape %21 [[0], [1, 2]] output_shape [%dim, 3, 16] : tensor<?x48xf32> into tensor<?x3x16xf32>
    %transposed_8 = linalg.transpose ins(%expanded_7 : tensor<?x3x16xf32>) outs(%3 : tensor<3x?x16xf32>) permutation = [1, 0, 2]
    %22 = arith.index_cast %dim : index to i64
    %23 = linalg.fill ins(%cst : f32) outs(%3 : tensor<3x?x16xf32>) -> tensor<3x?x16xf32>
    %24 = linalg.batch_matmul ins(%20, %transposed_8 : tensor<3x?x?xf32>, tensor<3x?x16xf32>) outs(%23 : tensor<3x?x16xf32>) -> tensor<3x?x16xf32>
    %25 = tensor.empty(%dim) : tensor<?x3x16xf32>
    %transposed_9 = linalg.transpose ins(%24 : tensor<3x?x16xf32>) outs(%25 : tensor<?x3x16xf32>) permutation = [1, 0, 2]
    %26 = arith.cmpi slt, %22, %c0_i64 : i64
    %27 = arith.select %26, %c1_i64, %22 : i64
    %28 = arith.extui %26 : i1 to i64
    %29 = arith.addi %28, %c1_i64 : i64
    %30 = arith.cmpi sle, %29, %c1_i64 : i64
    cf.assert %30, "must have at most one inferred (negative) dimension"
    %31 = arith.muli %22, %c48_i64 : i64
    %32 = arith.divsi %31, %27 : i64
    %33 = arith.select %26, %32, %22 : i64
    %from_elements = tensor.from_elements %33, %32 : tensor<2xi64>
    %reshape = tensor.reshape %transposed_9(%from_elements) : (tensor<?x3x16xf32>, tensor<2xi64>) -> tensor<?x48xf32>
    %34 = arith.index_cast %33 : i64 to index
    %35 = arith.cmpi eq, %dim, %34 : index
    cf.assert %35, "mismatched size for broadcast"
    %36 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%arg0, %reshape : tensor<?x48xf32>, tensor<?x48xf32>) outs(%0 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.addf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<?x48xf32>
    %37 = tensor.empty(%dim) : tensor<?x1xf32>
    %38 = linalg.fill ins(%cst : f32) outs(%37 : tensor<?x1xf32>) -> tensor<?x1xf32>
    %39 = linalg.generic {indexing_maps = [#map4, #map5], iterator_types = ["parallel", "reduction"]} ins(%36 : tensor<?x48xf32>) outs(%38 : tensor<?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %61 = arith.addf %in, %out : f32
      linalg.yield %61 : f32
    } -> tensor<?x1xf32>
    %40 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%39 : tensor<?x1xf32>) outs(%37 : tensor<?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %61 = arith.divf %in, %cst_2 : f32
      linalg.yield %61 : f32
    } -> tensor<?x1xf32>
    %41 = arith.cmpi sge, %22, %c0_i64 : i64
    cf.assert %41, "unimplemented: dynamic negative broadcast sizes"
    %42 = tensor.empty(%dim) : tensor<?x48xf32>
    %43 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel", "parallel"]} outs(%42 : tensor<?x48xf32>) {
    ^bb0(%out: f32):
      %61 = linalg.index 0 : index
      %62 = arith.cmpi eq, %dim, %c1 : index
      %63 = arith.select %62, %c0, %61 : index
      %extracted = tensor.extract %40[%63, %c0] : tensor<?x1xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x48xf32>
    cf.assert %true, "mismatched size for broadcast"
    %44 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%36, %43 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%0 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.subf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<?x48xf32>
    %45 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%44, %44 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%0 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.mulf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<?x48xf32>
    %46 = linalg.generic {indexing_maps = [#map4, #map5], iterator_types = ["parallel", "reduction"]} ins(%45 : tensor<?x48xf32>) outs(%38 : tensor<?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %61 = arith.addf %in, %out : f32
      linalg.yield %61 : f32
    } -> tensor<?x1xf32>
    %47 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%46 : tensor<?x1xf32>) outs(%37 : tensor<?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %61 = arith.divf %in, %cst_2 : f32
      linalg.yield %61 : f32
    } -> tensor<?x1xf32>
    %48 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%47 : tensor<?x1xf32>) outs(%37 : tensor<?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %61 = arith.addf %in, %cst_3 : f32
      linalg.yield %61 : f32
    } -> tensor<?x1xf32>
    %49 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%48 : tensor<?x1xf32>) outs(%37 : tensor<?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %61 = math.rsqrt %in : f32
      linalg.yield %61 : f32
    } -> tensor<?x1xf32>
    cf.assert %41, "unimplemented: dynamic negative broadcast sizes"
    %50 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel", "parallel"]} outs(%42 : tensor<?x48xf32>) {
    ^bb0(%out: f32):
      %61 = linalg.index 0 : index
      %62 = arith.cmpi eq, %dim, %c1 : index
      %63 = arith.select %62, %c0, %61 : index
      %extracted = tensor.extract %49[%63, %c0] : tensor<?x1xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x48xf32>
    cf.assert %true, "mismatched size for broadcast"
    %51 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%44, %50 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%0 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.mulf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<?x48xf32>
    %52 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel"]} ins(%51, %arg4 : tensor<?x48xf32>, tensor<48xf32>) outs(%0 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.mulf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<?x48xf32>
    %53 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel"]} ins(%52, %arg5 : tensor<?x48xf32>, tensor<48xf32>) outs(%0 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.addf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<?x48xf32>
    %54 = tensor.empty() : tensor<48x80xf32>
    %transposed_10 = linalg.transpose ins(%arg6 : tensor<80x48xf32>) outs(%54 : tensor<48x80xf32>) permutation = [1, 0]
    %55 = tensor.empty(%dim) : tensor<?x80xf32>
    %56 = linalg.fill ins(%cst : f32) outs(%55 : tensor<?x80xf32>) -> tensor<?x80xf32>
    %57 = linalg.matmul ins(%53, %transposed_10 : tensor<?x48xf32>, tensor<48x80xf32>) outs(%56 : tensor<?x80xf32>) -> tensor<?x80xf32>
    %58 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%57 : tensor<?x80xf32>) outs(%55 : tensor<?x80xf32>) {
    ^bb0(%in: f32, %out: f32):
      %61 = arith.cmpf ugt, %in, %cst : f32
      %62 = arith.select %61, %in, %cst : f32
      linalg.yield %62 : f32
    } -> tensor<?x80xf32>
    %59 = linalg.matmul ins(%58, %arg7 : tensor<?x80xf32>, tensor<80x48xf32>) outs(%1 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %60 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%53, %59 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%0 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %61 = arith.addf %in, %in_11 : f32
      linalg.yield %61 : f32
    } -> tensor<?x48xf32>
    return %60 : tensor<?x48xf32>
  }
}

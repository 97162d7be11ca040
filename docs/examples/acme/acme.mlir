// All that Kin knows of the Acme card.

kin.target acme extends gpu {driver = "libacme.so"}

!rows = memref<?x?xf32, strided<[?, 1], offset: ?>>
func.func private @acme_matmul(!rows, index, !rows, index, !rows, index, index, index, index)
  attributes {kin.link = ["libacme.so"]}

func.func private @is_deep(%a: !rows, %b: !rows, %c: !rows) -> i1 {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %k = memref.dim %b, %c0 : !rows
  %rest = arith.remui %k, %c16 : index
  %fits = arith.cmpi eq, %rest, %c0 : index
  return %fits : i1
}

kin.overload "linalg.matmul" on acme (%a: !rows, %b: !rows, %c: !rows) when @is_deep {
  %_a:2, %m, %k, %lda, %_1 = memref.extract_strided_metadata %a : !rows -> memref<f32>, index, index, index, index, index
  %_b:3, %n, %ldb, %_2 = memref.extract_strided_metadata %b : !rows -> memref<f32>, index, index, index, index, index
  %_c:4, %ldc, %_3 = memref.extract_strided_metadata %c : !rows -> memref<f32>, index, index, index, index, index
  func.call @acme_matmul(%a, %lda, %b, %ldb, %c, %ldc, %m, %n, %k)
    : (!rows, index, !rows, index, !rows, index, index, index, index) -> ()
  kin.return
}

!t = tensor<?x?xf32>
func.func private @dense(%x: !t, %w: !t, %bias: tensor<?xf32>) -> !t attributes {kin.pattern} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %x, %c0 : !t
  %n = tensor.dim %w, %c1 : !t
  %new = tensor.empty(%m, %n) : !t
  %zeros = linalg.fill ins(%zero : f32) outs(%new : !t) -> !t
  %product = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %sum = linalg.elementwise kind=#linalg.elementwise_kind<add>
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]
    ins(%product, %bias : !t, tensor<?xf32>) outs(%new : !t) -> !t
  %y = linalg.max ins(%sum, %zeros : !t, !t) outs(%new : !t) -> !t
  return %y : !t
}

!m = memref<?x?xf32>
func.func private @acme_dense(!m, !m, memref<?xf32>, !m, index, index, index)
  attributes {kin.link = ["libacme.so"]}

func.func private @is_deep_layer(%x: !m, %w: !m, %bias: memref<?xf32>, %y: !m) -> i1 {
  %rows = memref.cast %w : !m to !rows
  %fits = call @is_deep(%rows, %rows, %rows) : (!rows, !rows, !rows) -> i1
  return %fits : i1
}

kin.overload @dense on acme (%x: !m, %w: !m, %bias: memref<?xf32>, %y: !m) when @is_deep_layer {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %x, %c0 : !m
  %k = memref.dim %w, %c0 : !m
  %n = memref.dim %w, %c1 : !m
  func.call @acme_dense(%x, %w, %bias, %y, %m, %n, %k) : (!m, !m, memref<?xf32>, !m, index, index, index) -> ()
  kin.return
}

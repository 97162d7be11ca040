// Plain linalg, for which --offload generates the kernels.

!square = tensor<1024x1024xf32>
func.func @matmul(%a: !square, %b: !square) -> !square {
  %zeros = arith.constant dense<0.0> : !square
  %c = linalg.matmul ins(%a, %b : !square, !square) outs(%zeros : !square) -> !square
  return %c : !square
}

!table = tensor<4096x4096xf32>
!sums = tensor<4096xf32>
func.func @row_sums(%x: !table) -> !sums {
  %zeros = arith.constant dense<0.0> : !sums
  %sums = linalg.reduce {arith.addf} ins(%x : !table) outs(%zeros : !sums) dimensions = [1]
  return %sums : !sums
}

func.func @column_sums(%x: !table) -> !sums {
  %zeros = arith.constant dense<0.0> : !sums
  %sums = linalg.reduce {arith.addf} ins(%x : !table) outs(%zeros : !sums) dimensions = [0]
  return %sums : !sums
}

!plate = tensor<4098x4098xf32>
func.func @stencil(%x: !plate) -> !table {
  %north = tensor.extract_slice %x[0, 1] [4096, 4096] [1, 1] : !plate to !table
  %west = tensor.extract_slice %x[1, 0] [4096, 4096] [1, 1] : !plate to !table
  %centre = tensor.extract_slice %x[1, 1] [4096, 4096] [1, 1] : !plate to !table
  %east = tensor.extract_slice %x[1, 2] [4096, 4096] [1, 1] : !plate to !table
  %south = tensor.extract_slice %x[2, 1] [4096, 4096] [1, 1] : !plate to !table
  %new = tensor.empty() : !table
  %0 = linalg.add ins(%north, %west : !table, !table) outs(%new : !table) -> !table
  %1 = linalg.add ins(%0, %centre : !table, !table) outs(%new : !table) -> !table
  %2 = linalg.add ins(%1, %east : !table, !table) outs(%new : !table) -> !table
  %3 = linalg.add ins(%2, %south : !table, !table) outs(%new : !table) -> !table
  return %3 : !table
}

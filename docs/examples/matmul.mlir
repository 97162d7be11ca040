// Multiplies matrices of any size. Each group of 16x16 work items computes one
// tile of the product, and stages the tiles that it needs in group memory.
//
//   kin-run matmul.mlir --input='[[1, 2], [3, 4]]' --input='[[5, 6], [7, 8]]'

!item = !kin.nd_item<2>
!matrix = memref<?x?xf32>
!tile = memref<16x16xf32, #gpu.address_space<workgroup>>

// An element of %matrix, or zero beyond its edges.
func.func private @load_padded(%matrix: !matrix, %i: index, %j: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %matrix, %c0 : !matrix
  %columns = memref.dim %matrix, %c1 : !matrix
  %has_row = arith.cmpi ult, %i, %rows : index
  %has_column = arith.cmpi ult, %j, %columns : index
  %is_inside = arith.andi %has_row, %has_column : i1
  %element = scf.if %is_inside -> f32 {
    %x = memref.load %matrix[%i, %j] : !matrix
    scf.yield %x : f32
  } else {
    %zero = arith.constant 0.0 : f32
    scf.yield %zero : f32
  }
  return %element : f32
}

kin.kernel @multiply(%item: !item, %a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  %i = kin.id global %item[0] : !item
  %j = kin.id global %item[1] : !item
  %y = kin.id local %item[0] : !item
  %x = kin.id local %item[1] : !item
  %a_tile = kin.group_memory : !tile
  %b_tile = kin.group_memory : !tile

  %depth = memref.dim %a, %c1 : !matrix
  %total = scf.for %start = %c0 to %depth step %c16 iter_args(%before = %zero) -> f32 {
    %a_column = arith.addi %start, %x : index
    %b_row = arith.addi %start, %y : index
    %from_a = func.call @load_padded(%a, %i, %a_column) : (!matrix, index, index) -> f32
    %from_b = func.call @load_padded(%b, %b_row, %j) : (!matrix, index, index) -> f32
    memref.store %from_a, %a_tile[%y, %x] : !tile
    memref.store %from_b, %b_tile[%y, %x] : !tile
    kin.barrier %item : !item

    %after = scf.for %k = %c0 to %c16 step %c1 iter_args(%sum = %before) -> f32 {
      %left = memref.load %a_tile[%y, %k] : !tile
      %right = memref.load %b_tile[%k, %x] : !tile
      %product = arith.mulf %left, %right fastmath<contract> : f32
      %next = arith.addf %sum, %product fastmath<contract> : f32
      scf.yield %next : f32
    }
    // No item may overwrite the tiles while another still reads them.
    kin.barrier %item : !item
    scf.yield %after : f32
  }

  %rows = memref.dim %c, %c0 : !matrix
  %columns = memref.dim %c, %c1 : !matrix
  %has_row = arith.cmpi ult, %i, %rows : index
  %has_column = arith.cmpi ult, %j, %columns : index
  %is_inside = arith.andi %has_row, %has_column : i1
  scf.if %is_inside {
    memref.store %total, %c[%i, %j] : !matrix
  }
  kin.return
}

func.func @main(%a: !matrix, %b: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %a_columns = memref.dim %a, %c1 : !matrix
  %b_rows = memref.dim %b, %c0 : !matrix
  %fits = arith.cmpi eq, %a_columns, %b_rows : index
  kin.check shape %fits, "cannot multiply {0} columns by {1} rows"(%a_columns, %b_rows : index, index)

  %rows = memref.dim %a, %c0 : !matrix
  %columns = memref.dim %b, %c1 : !matrix
  %c = memref.alloc(%rows, %columns) : !matrix
  %tiles_down = arith.ceildivui %rows, %c16 : index
  %tiles_across = arith.ceildivui %columns, %c16 : index
  %height = arith.muli %tiles_down, %c16 : index
  %width = arith.muli %tiles_across, %c16 : index
  kin.launch @multiply range(%height, %width) local(%c16, %c16)
      args(%a, %b, %c : !matrix, !matrix, !matrix)
  return %c : !matrix
}

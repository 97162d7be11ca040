// One addition, over arrays of several layouts.

!halves = memref<?xf64, strided<[2]>>
!matrix = memref<?x?xf64>
!transposed = memref<?x?xf64, strided<[1, ?]>>

// The least that writing the output can cost.
func.func @fill(%a: f64, %b: f64, %out: !matrix) -> !matrix {
  kin.map "arith.addf" ins(%a, %b : f64, f64) outs(%out : !matrix)
  return %out : !matrix
}

// The least that reading two matrices too can cost.
func.func @contiguous(%a: !matrix, %b: !matrix, %out: !matrix) -> !matrix {
  kin.map "arith.addf" ins(%a, %b : !matrix, !matrix) outs(%out : !matrix)
  return %out : !matrix
}

// a[::2] + b[::2]
func.func @strided(%a: memref<?xf64>, %b: memref<?xf64>, %out: memref<?xf64>)
    -> memref<?xf64> {
  %c0 = arith.constant 0 : index
  %count = memref.dim %out, %c0 : memref<?xf64>
  %even_a = memref.subview %a[0] [%count] [2] : memref<?xf64> to !halves
  %even_b = memref.subview %b[0] [%count] [2] : memref<?xf64> to !halves
  kin.map "arith.addf" ins(%even_a, %even_b : !halves, !halves)
      outs(%out : memref<?xf64>)
  return %out : memref<?xf64>
}

// The column's second size is 1, which only the run shows.
func.func @broadcast(%column: !matrix, %row: memref<?xf64>, %out: !matrix)
    -> !matrix {
  kin.map "arith.addf" ins(%column, %row : !matrix, memref<?xf64>)
      outs(%out : !matrix)
  return %out : !matrix
}

// a + b.T
func.func @transposed(%a: !matrix, %b: !matrix, %out: !matrix) -> !matrix {
  %turned = memref.transpose %b (i, j) -> (j, i) : !matrix to !transposed
  kin.map "arith.addf" ins(%a, %turned : !matrix, !transposed)
      outs(%out : !matrix)
  return %out : !matrix
}

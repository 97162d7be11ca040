// A library of overloads: the DPU's matrix product, for any shape and strides.

!matrix = memref<?x?xf32, strided<[?, ?], offset: ?>>

kin.overload "linalg.matmul" on dpu (%a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %c, %c0 : !matrix
  %columns = memref.dim %c, %c1 : !matrix
  %depth = memref.dim %a, %c1 : !matrix
  scf.forall (%i, %j) in (%rows, %columns) {
    %initial = memref.load %c[%i, %j] : !matrix
    %sum = scf.for %k = %c0 to %depth step %c1 iter_args(%total = %initial) -> f32 {
      %x = memref.load %a[%i, %k] : !matrix
      %y = memref.load %b[%k, %j] : !matrix
      %next = math.fma %x, %y, %total : f32
      scf.yield %next : f32
    }
    memref.store %sum, %c[%i, %j] : !matrix
  }
  kin.return
}

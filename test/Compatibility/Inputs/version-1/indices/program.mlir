kin.kernel @early(%item: !kin.nd_item<1>, %out: memref<4xindex>) {
  %i = kin.id global %item[0] : !kin.nd_item<1>
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %stops = arith.cmpi eq, %i, %c3 : index
  scf.if %stops {
    kin.item_returns
  } else {
    kin.barrier %item : !kin.nd_item<1>
    %negative = arith.subi %i, %c4 : index
    %position = kin.wrap_index %negative, %c4 dim 0
    memref.store %c3, %out[%position] : memref<4xindex>
  }
  kin.return
}

func.func @main() -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %last = arith.constant -1 : index
  %out = memref.alloca() : memref<4xindex>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    memref.store %i, %out[%i] : memref<4xindex>
  } {kin.prange = "checked"}
  kin.launch @early range(%c4) local(%c4) args(%out : memref<4xindex>) {kin.check_barriers}
  %position = kin.wrap_index unchecked %last, %c4 dim 0
  %first = memref.load %out[%c0] : memref<4xindex>
  return %first, %position : index, index
}

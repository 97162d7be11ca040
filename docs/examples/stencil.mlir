// Spreads heat over a plate whose edges are insulated: each step moves a cell
// toward its four neighbours. The kernel needs no groups, so its range is the
// plate's own shape.
//
//   kin-run stencil.mlir --input='[[0, 0, 0], [0, 64, 0], [0, 0, 0]]' --input=2

!item = !kin.item<2>
!plate = memref<?x?xf32>

// The positions before and after %i, which stop at the edges of a range of %n.
func.func private @neighbours(%i: index, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = arith.subi %n, %c1 : index
  %previous = arith.subi %i, %c1 : index
  %next = arith.addi %i, %c1 : index
  %before = arith.maxsi %previous, %c0 : index
  %after = arith.minsi %next, %last : index
  return %before, %after : index, index
}

kin.kernel @diffuse(%item: !item, %old: !plate, %new: !plate) {
  %i = kin.id global %item[0] : !item
  %j = kin.id global %item[1] : !item
  %rows = kin.range global %item[0] : !item
  %columns = kin.range global %item[1] : !item
  %up, %down = func.call @neighbours(%i, %rows) : (index, index) -> (index, index)
  %left, %right = func.call @neighbours(%j, %columns) : (index, index) -> (index, index)

  %centre = memref.load %old[%i, %j] : !plate
  %north = memref.load %old[%up, %j] : !plate
  %south = memref.load %old[%down, %j] : !plate
  %west = memref.load %old[%i, %left] : !plate
  %east = memref.load %old[%i, %right] : !plate
  %vertical = arith.addf %north, %south : f32
  %horizontal = arith.addf %west, %east : f32
  %around = arith.addf %vertical, %horizontal : f32

  %half = arith.constant 0.5 : f32
  %eighth = arith.constant 0.125 : f32
  %kept = arith.mulf %centre, %half : f32
  %gained = arith.mulf %around, %eighth : f32
  %heat = arith.addf %kept, %gained : f32
  memref.store %heat, %new[%i, %j] : !plate
  kin.return
}

func.func @main(%start: !plate, %steps: index) -> !plate {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %start, %c0 : !plate
  %columns = memref.dim %start, %c1 : !plate
  %first = memref.alloc(%rows, %columns) : !plate
  %second = memref.alloc(%rows, %columns) : !plate
  memref.copy %start, %first : !plate to !plate
  %result, %spare = scf.for %step = %c0 to %steps step %c1
      iter_args(%old = %first, %new = %second) -> (!plate, !plate) {
    kin.launch @diffuse range(%rows, %columns) args(%old, %new : !plate, !plate)
    scf.yield %new, %old : !plate, !plate
  }
  memref.dealloc %spare : !plate
  return %result : !plate
}

// Sums an array. Each group of 256 work items halves its numbers in group memory
// until one is left, and the host launches again on those sums.
//
//   kin-run tree_reduction.mlir --input='[1, 2, 3, 4.5]'

!item = !kin.nd_item<1>
!scratch = memref<256xf32, #gpu.address_space<workgroup>>

kin.kernel @sum_groups(%item: !item, %x: memref<?xf32>, %sums: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %global = kin.id global %item[0] : !item
  %local = kin.id local %item[0] : !item
  %scratch = kin.group_memory : !scratch

  %n = memref.dim %x, %c0 : memref<?xf32>
  %is_inside = arith.cmpi ult, %global, %n : index
  %own = scf.if %is_inside -> f32 {
    %element = memref.load %x[%global] : memref<?xf32>
    scf.yield %element : f32
  } else {
    %zero = arith.constant 0.0 : f32
    scf.yield %zero : f32
  }
  memref.store %own, %scratch[%local] : !scratch

  scf.while (%half = %c128) : (index) -> index {
    %more = arith.cmpi ne, %half, %c0 : index
    scf.condition(%more) %half : index
  } do {
  ^bb0(%half: index):
    kin.barrier %item : !item
    %adds = arith.cmpi ult, %local, %half : index
    scf.if %adds {
      %partner = arith.addi %local, %half : index
      %left = memref.load %scratch[%local] : !scratch
      %right = memref.load %scratch[%partner] : !scratch
      %sum = arith.addf %left, %right : f32
      memref.store %sum, %scratch[%local] : !scratch
    }
    %quarter = arith.shrui %half, %c1 : index
    scf.yield %quarter : index
  }

  %is_first = arith.cmpi eq, %local, %c0 : index
  scf.if %is_first {
    %group = kin.id group %item[0] : !item
    %total = memref.load %scratch[%c0] : !scratch
    memref.store %total, %sums[%group] : memref<?xf32>
  }
  kin.return
}

func.func @main(%x: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  // An empty array still gets one group, whose sum is zero.
  %needed = arith.ceildivui %n, %c256 : index
  %groups = arith.maxui %needed, %c1 : index
  %items = arith.muli %groups, %c256 : index
  %sums = memref.alloc(%groups) : memref<?xf32>
  kin.launch @sum_groups range(%items) local(%c256) args(%x, %sums : memref<?xf32>, memref<?xf32>)

  %is_done = arith.cmpi eq, %groups, %c1 : index
  %total = scf.if %is_done -> f32 {
    %only = memref.load %sums[%c0] : memref<?xf32>
    scf.yield %only : f32
  } else {
    %rest = func.call @main(%sums) : (memref<?xf32>) -> f32
    scf.yield %rest : f32
  }
  memref.dealloc %sums : memref<?xf32>
  return %total : f32
}

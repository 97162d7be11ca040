// Counts how often each number from 0 up to %num_bins occurs, and ignores the
// others. Each group counts its share in group memory, where atomics are cheap,
// and then adds its counts to the result.
//
//   kin-run histogram.mlir --input='[0, 2, 2, 3, 9]' --input=4

!item = !kin.nd_item<1>
!counts = memref<?xi32, #gpu.address_space<workgroup>>

kin.kernel @count(%item: !item, %x: memref<?xi32>, %share: index, %bins: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %group = kin.id group %item[0] : !item
  %local = kin.id local %item[0] : !item
  %group_size = kin.range local %item[0] : !item
  %num_bins = memref.dim %bins, %c0 : memref<?xi32>
  %counts = kin.group_memory(%num_bins) : !counts

  scf.for %bin = %local to %num_bins step %group_size {
    memref.store %zero, %counts[%bin] : !counts
  }
  kin.barrier %item : !item

  %n = memref.dim %x, %c0 : memref<?xi32>
  %start = arith.muli %group, %share : index
  %next_start = arith.addi %start, %share : index
  %end = arith.minsi %next_start, %n : index
  %first = arith.addi %start, %local : index
  scf.for %i = %first to %end step %group_size {
    %number = memref.load %x[%i] : memref<?xi32>
    %bin = arith.index_cast %number : i32 to index
    %has_bin = arith.cmpi ult, %bin, %num_bins : index
    scf.if %has_bin {
      kin.atomic_rmw add %one, %counts[%bin] scope(group) : !counts
    }
  }
  kin.barrier %item : !item

  scf.for %bin = %local to %num_bins step %group_size {
    %count = memref.load %counts[%bin] : !counts
    kin.atomic_rmw add %count, %bins[%bin] : memref<?xi32>
  }
  kin.return
}

func.func @main(%x: memref<?xi32>, %num_bins: index) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %bins = memref.alloc(%num_bins) : memref<?xi32>
  scf.for %bin = %c0 to %num_bins step %c1 {
    memref.store %zero, %bins[%bin] : memref<?xi32>
  }

  // Each item takes up to 64 numbers.
  %group_size = arith.constant 128 : index
  %share = arith.constant 8192 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  %groups = arith.ceildivui %n, %share : index
  %items = arith.muli %groups, %group_size : index
  kin.launch @count range(%items) local(%group_size)
      args(%x, %share, %bins : memref<?xi32>, index, memref<?xi32>)
  return %bins : memref<?xi32>
}

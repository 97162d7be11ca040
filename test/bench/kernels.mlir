// A tiled matmul and a tree reduction, as in kernels.cl. The entries for a device
// time one launch themselves, after a warm-up, since transfers must not count.

!matrix = memref<?x?xf32>
!tile = memref<16x16xf32, #gpu.address_space<workgroup>>
!scratch = memref<256xf32, #gpu.address_space<workgroup>>
!device_matrix = memref<?x?xf32, #kin.device<spirv>>
!device_vector = memref<?xf32, #kin.device<spirv>>

kin.kernel @multiply(%item: !kin.nd_item<2>, %a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  %n = kin.range global %item[1] : !kin.nd_item<2>
  %i = kin.id global %item[0] : !kin.nd_item<2>
  %j = kin.id global %item[1] : !kin.nd_item<2>
  %y = kin.id local %item[0] : !kin.nd_item<2>
  %x = kin.id local %item[1] : !kin.nd_item<2>
  %a_tile = kin.group_memory : !tile
  %b_tile = kin.group_memory : !tile
  %total = scf.for %start = %c0 to %n step %c16 iter_args(%before = %zero) -> f32 {
    %column = arith.addi %start, %x : index
    %row = arith.addi %start, %y : index
    %from_a = memref.load %a[%i, %column] : !matrix
    memref.store %from_a, %a_tile[%y, %x] : !tile
    %from_b = memref.load %b[%row, %j] : !matrix
    memref.store %from_b, %b_tile[%y, %x] : !tile
    kin.barrier %item : !kin.nd_item<2>
    %after = scf.for %k = %c0 to %c16 step %c1 iter_args(%sum = %before) -> f32 {
      %left = memref.load %a_tile[%y, %k] : !tile
      %right = memref.load %b_tile[%k, %x] : !tile
      %product = arith.mulf %left, %right fastmath<contract> : f32
      %next = arith.addf %sum, %product fastmath<contract> : f32
      scf.yield %next : f32
    }
    kin.barrier %item : !kin.nd_item<2>
    scf.yield %after : f32
  }
  memref.store %total, %c[%i, %j] : !matrix
  kin.return
}

kin.kernel @sum_groups(%item: !kin.nd_item<1>, %x: memref<?xf32>, %sums: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %global = kin.id global %item[0] : !kin.nd_item<1>
  %own = kin.id local %item[0] : !kin.nd_item<1>
  %scratch = kin.group_memory : !scratch
  %element = memref.load %x[%global] : memref<?xf32>
  memref.store %element, %scratch[%own] : !scratch
  scf.while (%step = %c128) : (index) -> index {
    %more = arith.cmpi sgt, %step, %c0 : index
    scf.condition(%more) %step : index
  } do {
  ^bb0(%step: index):
    kin.barrier %item : !kin.nd_item<1>
    %adds = arith.cmpi slt, %own, %step : index
    scf.if %adds {
      %partner = arith.addi %own, %step : index
      %left = memref.load %scratch[%own] : !scratch
      %right = memref.load %scratch[%partner] : !scratch
      %sum = arith.addf %left, %right : f32
      memref.store %sum, %scratch[%own] : !scratch
    }
    %next = arith.shrsi %step, %c1 : index
    scf.yield %next : index
  }
  %is_first = arith.cmpi eq, %own, %c0 : index
  scf.if %is_first {
    %group = kin.id group %item[0] : !kin.nd_item<1>
    %total = memref.load %scratch[%c0] : !scratch
    memref.store %total, %sums[%group] : memref<?xf32>
  }
  kin.return
}

func.func @matmul(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %n = memref.dim %a, %c0 : !matrix
  kin.launch @multiply range(%n, %n) local(%c16, %c16) args(%a, %b, %c : !matrix, !matrix, !matrix)
  return %c : !matrix
}

func.func @reduction(%x: memref<?xf32>, %sums: memref<?xf32>) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  kin.launch @sum_groups range(%n) local(%c256) args(%x, %sums : memref<?xf32>, memref<?xf32>)
  return %sums : memref<?xf32>
}

func.func private @clock_gettime(i32, !llvm.ptr) -> i32

func.func private @nanoseconds() -> i64 {
  %monotonic = arith.constant 1 : i32
  %two = arith.constant 2 : i64
  %billion = arith.constant 1000000000 : i64
  %time = llvm.alloca %two x i64 : (i64) -> !llvm.ptr
  func.call @clock_gettime(%monotonic, %time) : (i32, !llvm.ptr) -> i32
  %second_word = llvm.getelementptr %time[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %seconds = llvm.load %time : !llvm.ptr -> i64
  %rest = llvm.load %second_word : !llvm.ptr -> i64
  %whole = arith.muli %seconds, %billion : i64
  %now = arith.addi %whole, %rest : i64
  return %now : i64
}

func.func @matmul_on_device(%a: !matrix, %b: !matrix, %c: !matrix) -> (!matrix, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %none = arith.constant 0 : i64
  %n = memref.dim %a, %c0 : !matrix
  %device_a = memref.alloc(%n, %n) : !device_matrix
  %device_b = memref.alloc(%n, %n) : !device_matrix
  %device_c = memref.alloc(%n, %n) : !device_matrix
  memref.copy %a, %device_a : !matrix to !device_matrix
  memref.copy %b, %device_b : !matrix to !device_matrix
  %elapsed = scf.for %run = %c0 to %c2 step %c1 iter_args(%last = %none) -> i64 {
    %start = func.call @nanoseconds() : () -> i64
    kin.launch @multiply range(%n, %n) local(%c16, %c16)
        args(%device_a, %device_b, %device_c : !device_matrix, !device_matrix, !device_matrix)
    memref.copy %device_c, %c : !device_matrix to !matrix
    %end = func.call @nanoseconds() : () -> i64
    %time = arith.subi %end, %start : i64
    scf.yield %time : i64
  }
  memref.dealloc %device_a : !device_matrix
  memref.dealloc %device_b : !device_matrix
  memref.dealloc %device_c : !device_matrix
  return %c, %elapsed : !matrix, i64
}

func.func @reduction_on_device(%x: memref<?xf32>, %sums: memref<?xf32>) -> (memref<?xf32>, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c256 = arith.constant 256 : index
  %none = arith.constant 0 : i64
  %n = memref.dim %x, %c0 : memref<?xf32>
  %groups = memref.dim %sums, %c0 : memref<?xf32>
  %device_x = memref.alloc(%n) : !device_vector
  %device_sums = memref.alloc(%groups) : !device_vector
  memref.copy %x, %device_x : memref<?xf32> to !device_vector
  %elapsed = scf.for %run = %c0 to %c2 step %c1 iter_args(%last = %none) -> i64 {
    %start = func.call @nanoseconds() : () -> i64
    kin.launch @sum_groups range(%n) local(%c256) args(%device_x, %device_sums : !device_vector, !device_vector)
    memref.copy %device_sums, %sums : !device_vector to memref<?xf32>
    %end = func.call @nanoseconds() : () -> i64
    %time = arith.subi %end, %start : i64
    scf.yield %time : i64
  }
  memref.dealloc %device_x : !device_vector
  memref.dealloc %device_sums : !device_vector
  return %sums, %elapsed : memref<?xf32>, i64
}

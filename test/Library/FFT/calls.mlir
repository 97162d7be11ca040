// The ways to write a call, and its checks at run time.
// RUN: kin-run %s --check | FileCheck %s --match-full-lines
// RUN: kin-run %s --offload=spirv | FileCheck %s --match-full-lines
// RUN: not kin-run %s --entry=misuse --input=4 --input=32 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: not kin-run %s --entry=misuse --input=2 --input=31 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: not kin-run %s --entry=misuse --input=4 --input=32 --offload=spirv 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: not kin-run %s --entry=misuse --input=2 --input=31 --offload=spirv 2>&1 | FileCheck %s --check-prefix=SHORT

!thread = !kin.descriptor<"fft", {size = 16, precision = f32, fft_type = "c2c", direction = "inverse", execution = "thread"}>
!block = !kin.descriptor<"fft", {size = 16, precision = f32, fft_type = "c2c", direction = "forward", execution = "block", ffts_per_block = 2}>
!item = !kin.nd_item<3>
!matrix = memref<2x16xcomplex<f32>, #gpu.address_space<workgroup>>
!rows = memref<4x16xcomplex<f32>>
!row = memref<16xcomplex<f32>, strided<[1], offset: ?>>
!column = memref<16xcomplex<f32>, strided<[4], offset: ?>>
!dynamic = memref<?xcomplex<f32>, #gpu.address_space<workgroup>>

kin.function @fft.execute

// Two forward transforms reverse a row, and scale it by 16. The item may be
// anywhere among the arguments, and group memory may have any rank.
kin.kernel @reverse(%item: !item, %d: !block, %rows: !rows) {
  %matrix = kin.group_memory() : !matrix
  %row = kin.id global %item[1] : !item
  %y = kin.id local %item[1] : !item
  %x = kin.id local %item[2] : !item
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  scf.for %n = %x to %c16 step %c2 {
    %z = memref.load %rows[%row, %n] : !rows
    memref.store %z, %matrix[%y, %n] : !matrix
  }
  kin.dispatch @fft.execute(%item, %d, %matrix) : (!item, !block, !matrix) -> ()
  kin.dispatch @fft.execute(%d, %matrix, %item) : (!block, !matrix, !item) -> ()
  scf.for %n = %x to %c16 step %c2 {
    %z = memref.load %matrix[%y, %n] : !matrix
    memref.store %z, %rows[%row, %n] : !rows
  }
  kin.return
}

// A thread transform takes any view. Twice, this also reverses and scales.
kin.kernel @reverse_views(%item: !kin.item<1>, %d: !thread, %rows: !rows) {
  %i = kin.id global %item[0] : !kin.item<1>
  %row = memref.subview %rows[%i, 0] [1, 16] [1, 1] : !rows to !row
  %columns = memref.alloca() : memref<16x4xcomplex<f32>>
  %column = memref.subview %columns[0, %i] [16, 1] [1, 1] : memref<16x4xcomplex<f32>> to !column
  kin.dispatch @fft.execute(%d, %row) : (!thread, !row) -> ()
  memref.copy %row, %column : !row to !column
  kin.dispatch @fft.execute(%d, %item, %column) : (!thread, !kin.item<1>, !column) -> ()
  memref.copy %column, %row : !column to !row
  kin.return
}

// The sums of (n + 1) * Re rows[r, n] / 16, after each kernel.
func.func private @weigh(%rows: !rows) -> memref<4xi32> {
  %sums = memref.alloc() : memref<4xi32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %sixteen = arith.constant 16.0 : f32
  affine.for %r = 0 to 4 {
    %sum = affine.for %n = 0 to 16 iter_args(%before = %c0) -> i32 {
      %z = memref.load %rows[%r, %n] : !rows
      %re = complex.re %z : complex<f32>
      %scaled = arith.divf %re, %sixteen : f32
      %whole = math.round %scaled : f32
      %value = arith.fptosi %whole : f32 to i32
      %position = arith.index_cast %n : index to i32
      %weight = arith.addi %position, %c1 : i32
      %term = arith.muli %value, %weight : i32
      %after = arith.addi %before, %term : i32
      affine.yield %after : i32
    }
    memref.store %sum, %sums[%r] : memref<4xi32>
  }
  return %sums : memref<4xi32>
}

// Row r starts with a 1 at position r.
// CHECK:      [1, 16, 15, 14]
// CHECK-NEXT: [16, 32, 48, 64]
func.func @main() -> (memref<4xi32>, memref<4xi32>) {
  %rows = memref.alloc() : !rows
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  linalg.fill ins(%zero : complex<f32>) outs(%rows : !rows)
  affine.for %r = 0 to 4 {
    memref.store %one, %rows[%r, %r] : !rows
  }
  %block = kin.descriptor : !block
  %thread = kin.descriptor : !thread
  %c4 = arith.constant 4 : index
  %x, %y, %z = kin.query %block["block_dim"] : !block -> index, index, index
  kin.launch @reverse range(%z, %c4, %x) local(%z, %y, %x) args(%block, %rows : !block, !rows)
  %first = call @weigh(%rows) : (!rows) -> memref<4xi32>
  kin.launch @reverse_views range(%c4) args(%thread, %rows : !thread, !rows)
  %second = call @weigh(%rows) : (!rows) -> memref<4xi32>
  memref.dealloc %rows : !rows
  return %first, %second : memref<4xi32>, memref<4xi32>
}

// LOCAL: calls.mlir:[[#@LINE+5]]:3: error: this fft needs a launch with local(2, 2), which is its block_dim with x last, not local(2, 4)
// SHORT: calls.mlir:[[#@LINE+4]]:3: error: this fft needs an array of 32 elements, by its 'shared_memory_size', not of 31
kin.kernel @unchecked(%item: !kin.nd_item<2>, %length: index, %unused: memref<1xi32>) {
  %d = kin.descriptor : !block
  %group = kin.group_memory(%length) : !dynamic
  kin.dispatch @fft.execute(%d, %item, %group) : (!block, !kin.nd_item<2>, !dynamic) -> ()
  kin.return
}

func.func @misuse(%x: index, %length: index) {
  %c2 = arith.constant 2 : index
  %unused = memref.alloc() : memref<1xi32>
  kin.launch @unchecked range(%c2, %x) local(%c2, %x) args(%length, %unused : index, memref<1xi32>)
  return
}

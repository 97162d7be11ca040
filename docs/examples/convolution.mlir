// The circular convolution of each row with one filter. One kernel transforms a
// row, multiplies it by the filter's spectrum and transforms it back, so the
// row is read once and written once.
//
//   kin-run convolution.mlir
//   kin-run convolution.mlir --offload=spirv
//   kin-compile convolution.mlir --offload=sm_90 --emit=cubin -o convolution.cubin
//   kin-compile convolution.mlir --offload=gfx90a --emit=hsaco -o convolution.hsaco

!forward = !kin.descriptor<"fft", {size = 256, precision = f32, fft_type = "c2c",
                                   direction = "forward", execution = "block"}>
!inverse = !kin.descriptor<"fft", {size = 256, precision = f32, fft_type = "c2c",
                                   direction = "inverse", execution = "block"}>
!item = !kin.nd_item<1>
!rows = memref<?x256xcomplex<f32>>
!row = memref<256xcomplex<f32>>
!own = memref<?xcomplex<f32>>
!scratch = memref<?xi8, #gpu.address_space<workgroup>>

kin.function @fft.execute

// A group takes a row. Its item t holds the elements t, t + stride, and so on.
kin.kernel @filter_row(%item: !item, %rows: !rows, %spectrum: !row) {
  %forward = kin.descriptor : !forward
  %inverse = kin.descriptor : !inverse
  %count = kin.query %forward["elements_per_thread"] : !forward -> index
  %stride = kin.query %forward["stride"] : !forward -> index
  %storage = kin.query %forward["storage_size"] : !forward -> index
  %bytes = kin.query %forward["shared_memory_size"] : !forward -> index
  %own = memref.alloca(%storage) : !own
  %scratch = kin.group_memory(%bytes) : !scratch

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %row = kin.id group %item[0] : !item
  %t = kin.id local %item[0] : !item
  scf.for %i = %c0 to %count step %c1 {
    %n = affine.apply affine_map<(t, i)[stride] -> (t + i * stride)>(%t, %i)[%stride]
    %x = memref.load %rows[%row, %n] : !rows
    memref.store %x, %own[%i] : !own
  }

  kin.dispatch @fft.execute(%forward, %item, %own, %scratch) : (!forward, !item, !own, !scratch) -> ()
  // Transforms are not normalized, so the product is divided by the size.
  %scale = complex.constant [0.00390625 : f32, 0.0 : f32] : complex<f32>
  scf.for %i = %c0 to %count step %c1 {
    %k = affine.apply affine_map<(t, i)[stride] -> (t + i * stride)>(%t, %i)[%stride]
    %x = memref.load %own[%i] : !own
    %h = memref.load %spectrum[%k] : !row
    %product = complex.mul %x, %h : complex<f32>
    %y = complex.mul %product, %scale : complex<f32>
    memref.store %y, %own[%i] : !own
  }
  kin.dispatch @fft.execute(%inverse, %item, %own, %scratch) : (!inverse, !item, !own, !scratch) -> ()

  scf.for %i = %c0 to %count step %c1 {
    %n = affine.apply affine_map<(t, i)[stride] -> (t + i * stride)>(%t, %i)[%stride]
    %y = memref.load %own[%i] : !own
    memref.store %y, %rows[%row, %n] : !rows
  }
  kin.return
}

// Convolves `rows`, in place, with the filter whose transform is `spectrum`.
func.func @convolve(%rows: !rows, %spectrum: !row) -> !rows {
  %fft = kin.descriptor : !forward
  %x, %y, %z = kin.query %fft["block_dim"] : !forward -> index, index, index
  %c0 = arith.constant 0 : index
  %groups = memref.dim %rows, %c0 : !rows
  %items = arith.muli %groups, %x : index
  kin.launch @filter_row range(%items) local(%x) args(%rows, %spectrum : !rows, !row)
  return %rows : !rows
}

// Adds each element of 0, 1, 2, ... to the one before it, and returns the first
// six sums. That filter is [1, 1, 0, ...], whose transform is 1 + exp(-2 pi i k / 256).
func.func @main() -> memref<6xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %turn = arith.constant -0.0245436926 : f32
  %rows = memref.alloc(%c1) : !rows
  %spectrum = memref.alloc() : !row
  affine.for %n = 0 to 256 {
    %int = arith.index_cast %n : index to i32
    %x = arith.sitofp %int : i32 to f32
    %z = complex.create %x, %zero : complex<f32>
    memref.store %z, %rows[%c0, %n] : !rows
    %angle = arith.mulf %x, %turn : f32
    %cos = math.cos %angle : f32
    %im = math.sin %angle : f32
    %re = arith.addf %one, %cos : f32
    %h = complex.create %re, %im : complex<f32>
    memref.store %h, %spectrum[%n] : !row
  }

  %result = call @convolve(%rows, %spectrum) : (!rows, !row) -> !rows
  %sums = memref.alloc() : memref<6xi32>
  affine.for %n = 0 to 6 {
    %z = memref.load %result[%c0, %n] : !rows
    %re = complex.re %z : complex<f32>
    %whole = math.round %re : f32
    %sum = arith.fptosi %whole : f32 to i32
    memref.store %sum, %sums[%n] : memref<6xi32>
  }
  memref.dealloc %rows : !rows
  memref.dealloc %spectrum : !row
  return %sums : memref<6xi32>
}

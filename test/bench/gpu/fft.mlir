// Rows of SIZE complex f32, transformed on registers and out of place, as fft.cu
// does. fft.py makes a copy of this text for each size.

!fftSIZE = !kin.descriptor<"fft", {size = SIZE, precision = f32, fft_type = "c2c", direction = "forward",
                                   execution = "block", ffts_per_block = "suggested"}>
!rowsSIZE = memref<?xSIZExcomplex<f32>>
!deviceSIZE = memref<?xSIZExcomplex<f32>, #kin.device<cuda>>

kin.kernel @transformSIZE(%item: !kin.nd_item<2>, %in: !rowsSIZE, %out: !rowsSIZE) {
  %fft = kin.descriptor : !fftSIZE
  %count = kin.query %fft["elements_per_thread"] : !fftSIZE -> index
  %stride = kin.query %fft["stride"] : !fftSIZE -> index
  %storage = kin.query %fft["storage_size"] : !fftSIZE -> index
  %bytes = kin.query %fft["shared_memory_size"] : !fftSIZE -> index
  %own = memref.alloca(%storage) : memref<?xcomplex<f32>>
  %scratch = kin.group_memory(%bytes) : memref<?xi8, #gpu.address_space<workgroup>>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %row = kin.id global %item[0] : !kin.nd_item<2>
  %t = kin.id local %item[1] : !kin.nd_item<2>
  scf.for %i = %c0 to %count step %c1 {
    %n = affine.apply affine_map<(t, i)[stride] -> (t + i * stride)>(%t, %i)[%stride]
    %x = memref.load %in[%row, %n] : !rowsSIZE
    memref.store %x, %own[%i] : memref<?xcomplex<f32>>
  }
  kin.dispatch @fft.execute(%fft, %item, %own, %scratch)
      : (!fftSIZE, !kin.nd_item<2>, memref<?xcomplex<f32>>, memref<?xi8, #gpu.address_space<workgroup>>) -> ()
  scf.for %i = %c0 to %count step %c1 {
    %n = affine.apply affine_map<(t, i)[stride] -> (t + i * stride)>(%t, %i)[%stride]
    %y = memref.load %own[%i] : memref<?xcomplex<f32>>
    memref.store %y, %out[%row, %n] : !rowsSIZE
  }
  kin.return
}

func.func @runSIZE(%repeats: index, %in: !deviceSIZE, %out: !deviceSIZE) {
  %fft = kin.descriptor : !fftSIZE
  %x, %y, %z = kin.query %fft["block_dim"] : !fftSIZE -> index, index, index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %in, %c0 : !deviceSIZE
  scf.for %round = %c0 to %repeats step %c1 {
    kin.launch @transformSIZE range(%rows, %x) local(%y, %x) args(%in, %out : !deviceSIZE, !deviceSIZE)
  }
  return
}

// Rows of complex f32, each transformed by an item or by a group. fft.py puts the
// descriptors !thread and !block, and the type !rows, before this text.

!own = memref<?xcomplex<f32>>
!group = memref<?xcomplex<f32>, #gpu.address_space<workgroup>>

kin.function @fft.execute

kin.kernel @row_per_item(%item: !kin.item<1>, %fft: !thread, %in: !rows, %out: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = kin.query %fft["storage_size"] : !thread -> index
  %own = memref.alloca(%size) : !own
  %row = kin.id global %item[0] : !kin.item<1>
  scf.for %n = %c0 to %size step %c1 {
    %x = memref.load %in[%row, %n] : !rows
    memref.store %x, %own[%n] : !own
  }
  kin.dispatch @fft.execute(%fft, %own) : (!thread, !own) -> ()
  scf.for %n = %c0 to %size step %c1 {
    %y = memref.load %own[%n] : !own
    memref.store %y, %out[%row, %n] : !rows
  }
  kin.return
}

kin.kernel @row_per_group(%item: !kin.nd_item<1>, %fft: !block, %in: !rows, %out: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %count = kin.query %fft["elements_per_thread"] : !block -> index
  %stride = kin.query %fft["stride"] : !block -> index
  %bytes = kin.query %fft["shared_memory_size"] : !block -> index
  %values = arith.divui %bytes, %c8 : index
  %group = kin.group_memory(%values) : !group
  %row = kin.id group %item[0] : !kin.nd_item<1>
  %t = kin.id local %item[0] : !kin.nd_item<1>
  scf.for %i = %c0 to %count step %c1 {
    %n = affine.apply affine_map<(t, i)[stride] -> (t + i * stride)>(%t, %i)[%stride]
    %x = memref.load %in[%row, %n] : !rows
    memref.store %x, %group[%n] : !group
  }
  kin.dispatch @fft.execute(%fft, %item, %group) : (!block, !kin.nd_item<1>, !group) -> ()
  scf.for %i = %c0 to %count step %c1 {
    %n = affine.apply affine_map<(t, i)[stride] -> (t + i * stride)>(%t, %i)[%stride]
    %y = memref.load %group[%n] : !group
    memref.store %y, %out[%row, %n] : !rows
  }
  kin.return
}

func.func @thread(%in: !rows, %out: !rows) -> !rows {
  %fft = kin.descriptor : !thread
  %c0 = arith.constant 0 : index
  %rows = memref.dim %in, %c0 : !rows
  kin.launch @row_per_item range(%rows) args(%fft, %in, %out : !thread, !rows, !rows)
  return %out : !rows
}

func.func @block(%in: !rows, %out: !rows) -> !rows {
  %fft = kin.descriptor : !block
  %x, %y, %z = kin.query %fft["block_dim"] : !block -> index, index, index
  %c0 = arith.constant 0 : index
  %rows = memref.dim %in, %c0 : !rows
  %items = arith.muli %rows, %x : index
  kin.launch @row_per_group range(%items) local(%x) args(%fft, %in, %out : !block, !rows, !rows)
  return %out : !rows
}

func.func @thread_in_place(%rows: !rows) -> !rows {
  %result = func.call @thread(%rows, %rows) : (!rows, !rows) -> !rows
  return %result : !rows
}

func.func @block_in_place(%rows: !rows) -> !rows {
  %result = func.call @block(%rows, %rows) : (!rows, !rows) -> !rows
  return %result : !rows
}

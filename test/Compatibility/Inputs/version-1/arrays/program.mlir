!rows = memref<?x?xf32, strided<[?, ?], offset: ?>>

func.func private @keep(%block: memref<?xi8>) attributes {kin.on_host = "it counts"} {
  kin.retain %block
  return
}

func.func @main() -> (f32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %half = arith.constant 0.5 : f32
  %array, %block = kin.allocate(%c1) : memref<?xf32>
  memref.store %half, %array[%c0] : memref<?xf32>
  call @keep(%block) : (memref<?xi8>) -> ()
  kin.release %block
  %shape:2 = kin.broadcast_shapes [%c3, %c3], [%c1] : index, index
  %rows = kin.broadcast %array dims [1] to [%shape#0, %shape#1] : memref<?xf32> to !rows
  %item = memref.load %rows[%c1, %c1] : !rows
  kin.release %block
  return %item, %shape#1 : f32, index
}

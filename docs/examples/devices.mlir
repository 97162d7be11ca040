// Arrays on a device: placed by hand, and moved by offload.

!host = memref<?xf32>
!device = memref<?xf32, #kin.device<spirv>>

// The map runs on the device, because its arrays live there.
func.func @by_hand(%x: !host) -> !host {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : !host
  %d = memref.alloc(%n) : !device
  memref.copy %x, %d : !host to !device
  kin.map "arith.mulf" ins(%d, %d : !device, !device) outs(%d : !device)
  memref.copy %d, %x : !device to !host
  memref.dealloc %d : !device
  return %x : !host
}

// The sum of squares. When it is offloaded, %squares never leaves the device.
func.func @main(%x: !host) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %x, %c0 : !host
  %squares = memref.alloc(%n) : !host
  kin.map "arith.mulf" ins(%x, %x : !host, !host) outs(%squares : !host)
  %sum = kin.reduce "arith.addf" ins(%squares : !host) init(%zero : f32)
  memref.dealloc %squares : !host
  return %sum : f32
}

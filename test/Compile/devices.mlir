// A shared object carries its device code, and its exports can leave data on
// the device.
// RUN: rm -rf %t && mkdir %t
// RUN: kin-compile %s -o %t/devices.h
// RUN: kin-compile %s -o %t/devices.so
// RUN: llvm-readelf -d %t/devices.so | grep NEEDED | not grep -Ei 'opencl|llvm|mlir'
// RUN: %c99 -I%t %S/Inputs/devices.c %t/devices.so -o %t/main && %t/main

!host = memref<?xi32>
!device = memref<?xi32, #kin.device<spirv>>
!tail = memref<?xi32, strided<[1], offset: 1>, #kin.device<spirv>>

func.func @upload(%a: !host) -> !device {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : !host
  %d = memref.alloc(%n) : !device
  memref.copy %a, %d : !host to !device
  return %d : !device
}

func.func @download(%d: !device, %a: !host) {
  memref.copy %d, %a : !device to !host
  return
}

func.func @release(%d: !device) {
  memref.dealloc %d : !device
  return
}

// Nothing waits for the check until the call ends, with its results made.
func.func @divide(%x: i32, %by: !device) -> (!device, !host) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %by, %c0 : !device
  %out = memref.alloc(%n) : !device
  kin.map "arith.divsi" ins(%x, %by : i32, !device) outs(%out : !device)
  %scratch = memref.alloc(%n) {alignment = 64} : !host
  return %out, %scratch : !device, !host
}

// Returns its argument, a view of a new array, and another one twice.
func.func @aliases(%d: !device) -> (!device, !tail, !device, !device) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %d, %c0 : !device
  %m = arith.subi %n, %c1 : index
  %a = memref.alloc(%n) : !device
  %b = memref.alloc(%n) : !device
  memref.copy %d, %a : !device to !device
  memref.copy %d, %b : !device to !device
  %tail = memref.subview %a[1][%m][1] : !device to !tail
  return %d, %tail, %b, %b : !device, !tail, !device, !device
}

// RUN: kin-run %s --input='[1, 2, 3]' --explain 2>&1 | FileCheck %s
// RUN: not kin-run %s --entry=in_a_kernel --input='[1, 2, 3]' 2>&1 | FileCheck %s --check-prefix=KERNEL

!v = memref<?xf32>

func.func private @clear_first(%x: !v) attributes {kin.on_host = "it is a test"} {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  memref.store %zero, %x[%c0] : !v
  return
}

func.func private @work(%x: !v) {
  linalg.square ins(%x : !v) outs(%x : !v)
  call @clear_first(%x) : (!v) -> ()
  %rest = memref.subview %x[1] [2] [1] : !v to memref<2xf32, strided<[1], offset: 1>>
  linalg.negf ins(%rest : memref<2xf32, strided<[1], offset: 1>>)
      outs(%rest : memref<2xf32, strided<[1], offset: 1>>)
  return
}

// The array is on the device already, so the host gets a copy for its call.
// CHECK: remark: this runs on the host, since it is a test
// CHECK: [0, -4, -9]
func.func @main(%x: !v) -> !v {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : !v
  %there = memref.alloc(%n) : memref<?xf32, #kin.device<spirv>>
  memref.copy %x, %there : !v to memref<?xf32, #kin.device<spirv>>
  kin.dispatch @work(%there) on spirv : (memref<?xf32, #kin.device<spirv>>) -> ()
  memref.copy %there, %x : memref<?xf32, #kin.device<spirv>> to !v
  memref.dealloc %there : memref<?xf32, #kin.device<spirv>>
  return %x : !v
}

// KERNEL: error: a work item of spirv cannot make this call: only the host can, since it is a test
kin.kernel @each(%item: !kin.item<1>, %x: !v) {
  func.call @clear_first(%x) : (!v) -> ()
  kin.return
}

func.func @in_a_kernel(%x: !v) {
  %c1 = arith.constant 1 : index
  kin.launch @each range(%c1) args(%x : !v) on spirv
  return
}

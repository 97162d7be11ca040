// What a device with its own memory cannot take stays on the host.
// RUN: kin-opt %s --kin-offload="hardware=spirv explain" --verify-diagnostics | FileCheck %s

!a = memref<?xf32>
!device = memref<?xf32, #kin.device<spirv>>

kin.kernel @plain(%item: !kin.item<1>, %a: memref<?x!kin.var<T>>) { kin.return }
// expected-note @below {{this signature takes}}
kin.specialize @plain on spirv : (!a)

func.func private @endless(%x: f32) -> f32 {
  // expected-note @below {{the obstacle is here}}
  %y = call @endless(%x) : (f32) -> f32
  return %y : f32
}

// expected-note @below {{the obstacle is here}}
func.func private @cbrtf(f32) -> f32

func.func private @allocates(%x: f32) -> f32 {
  // expected-note @below {{the obstacle is here}}
  %a = memref.alloc() : memref<f32>
  return %x : f32
}

func.func private @uploads(%x: f32) -> f32 {
  // expected-note @below {{the obstacle is here}}
  %a = memref.alloc() : memref<f32, #kin.device<spirv>>
  return %x : f32
}

kin.function @f
kin.overload @f on spirv (%a: memref<*xf32>) { kin.return }

// CHECK-LABEL: func.func @main(
// CHECK-NEXT:    kin.launch {{.*}} on spirv
// CHECK-NOT:     on spirv
func.func @main(%n: index, %a: !a, %i: memref<?xi32>, %d: !device, %u: memref<*xf32>) {
  // expected-remark @below {{moves to spirv, since it can run there}}
  kin.launch @plain range(%n) args(%a : !a)
  // expected-remark @below {{stays on cpu: @plain cannot be launched on spirv with (memref<?xi32>)}}
  kin.launch @plain range(%n) args(%i : memref<?xi32>)
  // expected-remark @below {{stays on spirv: one of its arrays is already on a device}}
  kin.launch @plain range(%n) args(%d : !device)
  // expected-remark @below {{stays on cpu: @endless on spirv is recursive, which spirv does not allow}}
  kin.map @endless ins(%a : !a) outs(%a : !a)
  // expected-remark @below {{stays on cpu: @cbrtf has no body, and links no file for spirv}}
  kin.map @cbrtf ins(%a : !a) outs(%a : !a)
  // expected-remark @below {{stays on cpu: 'memref.alloc' cannot be lowered for spirv}}
  kin.map @allocates ins(%a : !a) outs(%a : !a)
  // expected-remark @below {{stays on cpu: it uses an array that is already on a device}}
  kin.map @uploads ins(%a : !a) outs(%a : !a)
  // expected-remark @below {{stays on cpu: memref<*xf32> cannot be copied to spirv}}
  kin.dispatch @f(%u) : (memref<*xf32>) -> ()
  return
}

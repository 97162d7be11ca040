// Offload leaves on the host what the GPU stage would refuse.
// RUN: kin-opt %s --kin-offload=hardware=spirv | FileCheck %s
// RUN: kin-opt %s --kin-to-gpu=offload=spirv -o /dev/null

func.func private @heap(%x: f32) -> f32 {
  %a = memref.alloc() : memref<f32>
  memref.dealloc %a : memref<f32>
  return %x : f32
}
func.func private @prints(%x: f32) -> f32 {
  vector.print %x : f32
  return %x : f32
}
func.func private @varying_stack(%x: f32) -> f32 {
  %i = arith.fptosi %x : f32 to i32
  %n = arith.index_cast %i : i32 to index
  %a = memref.alloca(%n) : memref<?xf32>
  return %x : f32
}
func.func private @constant_stack(%x: f32) -> f32 {
  %c2 = arith.constant 2 : index
  %n = arith.muli %c2, %c2 : index
  %a = memref.alloca(%n) : memref<?xf32>
  memref.store %x, %a[%c2] : memref<?xf32>
  %y = memref.load %a[%c2] : memref<?xf32>
  return %y : f32
}

// CHECK-LABEL: func.func @main
// CHECK-NEXT:    kin.map @heap {{.*}}){{$}}
// CHECK-NEXT:    kin.map @prints {{.*}}){{$}}
// CHECK-NEXT:    kin.map @varying_stack {{.*}}){{$}}
// CHECK-NEXT:    kin.map @constant_stack {{.*}} on spirv
func.func @main(%a: memref<?xf32>) {
  kin.map @heap ins(%a : memref<?xf32>) outs(%a : memref<?xf32>)
  kin.map @prints ins(%a : memref<?xf32>) outs(%a : memref<?xf32>)
  kin.map @varying_stack ins(%a : memref<?xf32>) outs(%a : memref<?xf32>)
  kin.map @constant_stack ins(%a : memref<?xf32>) outs(%a : memref<?xf32>)
  return
}

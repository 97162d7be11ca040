// RUN: kin-opt %s --kin-offload | FileCheck %s --check-prefixes=CHECK,OWN,UNNAMED
// RUN: kin-opt %s --kin-offload=inherited | FileCheck %s --check-prefixes=CHECK,INHERITED,UNNAMED
// RUN: kin-opt %s --kin-offload=ops=math.sin,math.cos,arith.cmpf,linalg.matmul,vector.fma -o %t
// RUN: FileCheck %s --input-file=%t --check-prefixes=CHECK,OWN,NAMED
// RUN: kin-opt %t --kin-offload=ops=math.sin,math.cos,arith.cmpf,linalg.matmul | diff %t -
// RUN: kin-opt %t --kin-resolve -o %t.resolved
// RUN: kin-opt %t.resolved --kin-offload="inherited ops=math.sin,linalg.matmul" | diff %t.resolved -

!M = memref<?x?xf32>
!T = tensor<4x4xf32>
kin.function @on_gpu
kin.function @on_generic
kin.function @only_dpu
kin.overload @on_gpu on cpu () { kin.return }
kin.overload @on_gpu on gpu () { kin.return }
kin.overload @on_generic on generic () { kin.return }
kin.overload @only_dpu on dpu () { kin.return }
func.func private @overloaded() { return }
kin.overload @overloaded on dpu () { kin.return }
kin.overload "math.sin" on dpu (%x: f32) -> f32 { kin.return %x : f32 }
kin.overload "arith.cmpf" on dpu (%a: f32, %b: f32) -> i1 matching {predicate = 2} {
  %r = arith.constant true
  kin.return %r : i1
}
kin.overload "linalg.matmul" on dpu (%a: !M, %b: !M, %c: !M) { kin.return }
kin.overload "linalg.matmul" on dpu (%a: !T, %b: !T, %c: !T) -> !T { kin.return %c : !T }

// CHECK-LABEL: kin.overload @with_site on cpu
// CHECK-NEXT:    kin.dispatch @only_dpu() on dpu
// CHECK-NEXT:    kin.dispatch next @with_site() : ()
kin.overload @with_site on cpu () {
  kin.dispatch @only_dpu() : () -> ()
  kin.dispatch next @with_site() : () -> ()
  kin.return
}

// CHECK-LABEL: func.func private @with_site(
// CHECK-NEXT:    kin.dispatch @only_dpu() on dpu
func.func private @with_site() {
  kin.dispatch @only_dpu() : () -> ()
  return
}

// CHECK-LABEL: func.func @calls(
// CHECK-NEXT:     kin.dispatch @on_gpu() on dpu :
// OWN-NEXT:       kin.dispatch @on_generic() :
// INHERITED-NEXT: kin.dispatch @on_generic() on dpu :
// CHECK-NEXT:     kin.dispatch @overloaded() on dpu {test.note} :
// CHECK-NEXT:     call @overloaded() {kin.literal}
// CHECK-NEXT:     call @with_site()
// CHECK-NEXT:     kin.dispatch @on_gpu() on cpu :
// CHECK-NEXT:     kin.dispatch @on_gpu() on cuda :
func.func @calls() {
  kin.dispatch @on_gpu() : () -> ()
  kin.dispatch @on_generic() : () -> ()
  call @overloaded() {test.note} : () -> ()
  call @overloaded() {kin.literal} : () -> ()
  call @with_site() : () -> ()
  kin.dispatch @on_gpu() on cpu : () -> ()
  kin.dispatch @on_gpu() on cuda : () -> ()
  return
}

// CHECK-LABEL: func.func @plain_ops(
// UNNAMED-NOT:   kin.dispatch
// UNNAMED-COUNT-2: kin.dispatch "linalg.matmul"{{.*}} on dpu
// NAMED-NEXT:    kin.dispatch "math.sin"(%{{.*}}) on dpu {fastmath = #arith.fastmath<afn>} : (f32) -> f32
// NAMED-NEXT:    math.sin %{{.*}} {kin.literal}
// NAMED-NEXT:    math.cos
// NAMED-NEXT:    kin.dispatch "arith.cmpf"(%{{.*}}) on dpu {predicate = 2 : i64} : (f32, f32) -> i1
// NAMED-NEXT:    arith.cmpf olt
// NAMED-NEXT:    kin.dispatch "linalg.matmul"(%{{.*}}) on dpu : (memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>) -> ()
// NAMED-NEXT:    %[[R:.*]] = kin.dispatch "linalg.matmul"(%{{.*}}) on dpu : ({{.*}}) -> tensor<4x4xf32>
// NAMED-NEXT:    return %[[R]]
func.func @plain_ops(%x: f32, %m: memref<4x4xf32>, %t: !T) -> !T {
  %0 = math.sin %x fastmath<afn> : f32
  %1 = math.sin %x {kin.literal} : f32
  %2 = math.cos %x : f32
  %3 = arith.cmpf ogt, %x, %x : f32
  %4 = arith.cmpf olt, %x, %x : f32
  linalg.matmul ins(%m, %m : memref<4x4xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  %5 = linalg.matmul ins(%t, %t : !T, !T) outs(%t : !T) -> !T
  return %5 : !T
}

func.func private @scalar(%x: f32) -> f32 { return %x : f32 }

// CHECK-LABEL: func.func @maps(
// CHECK-NEXT:    kin.map @scalar {{.*}} on dpu
// CHECK-NEXT:    kin.map "math.cos" {{.*}} on dpu
// CHECK-NEXT:    kin.map "math.cos" {{.*}} on cpu
// CHECK-NEXT:    kin.reduce "arith.addf" {{.*}} on dpu
func.func @maps(%x: f32, %m: !M) {
  kin.map @scalar ins(%x : f32) outs(%m : !M)
  kin.map "math.cos" ins(%x : f32) outs(%m : !M)
  kin.map "math.cos" ins(%x : f32) outs(%m : !M) on cpu
  %sum = kin.reduce "arith.addf" ins(%m : !M) init(%x : f32)
  return
}

// CHECK-LABEL: func.func @not_on_host(
// CHECK-NEXT:    kin.dispatch @on_gpu() :
func.func @not_on_host() attributes {kin.hardware = #kin.hardware<cuda>} {
  kin.dispatch @on_gpu() : () -> ()
  return
}

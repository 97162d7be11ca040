// Resolve on tensors, bufferize, and resolve the new forms of the ops.
// DEFINE: %{bufferize} = --kin-resolve=keep-overloads \
// DEFINE:   --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
// RUN: kin-opt %s %{bufferize} --kin-resolve | FileCheck %s --check-prefixes=CHECK,HOST
// RUN: kin-opt %s %{bufferize} --kin-offload=ops=linalg.matmul --kin-resolve | FileCheck %s --check-prefixes=CHECK,MOVED

!M = memref<?x?xf32>
!T = tensor<4x4xf32>
func.func private @dpu_gemm(!M, !M, !M)
kin.overload "linalg.matmul" on dpu (%a: !M, %b: !M, %c: !M) = @dpu_gemm
kin.overload "linalg.matmul" on cpu (%a: !M, %b: !M, %c: !M) {
  linalg.matmul ins(%b, %a : !M, !M) outs(%c : !M)
  kin.return
}
kin.overload "arith.addf" on cpu (%a: f32, %b: f32) -> f32 {
  %r = arith.addf %b, %a : f32
  kin.return %r : f32
}

// Overloads on tensors are kept too, and must not stop the bufferization.
kin.function @twice
kin.overload @twice on generic (%a: !T) -> !T = @add_to_itself
func.func private @add_to_itself(%a: !T) -> !T {
  %r = kin.dispatch "linalg.add"(%a, %a, %a) : (!T, !T, !T) -> !T
  return %r : !T
}
kin.overload "linalg.matmul" on cpu (%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.matmul ins(%b, %a : tensor<2x2xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  kin.return %r : tensor<2x2xf32>
}
kin.overload @twice on cuda (%x: f32) {
  cf.br ^exit
^exit:
  kin.return
}

// CHECK-LABEL: func.func @on_tensors(
// CHECK:         call @twice_cpu_{{.*}} : (memref<4x4xf32>)
// CHECK:         call @[[SMALL:linalg_matmul_cpu_tensor[^( ]*]](
func.func @on_tensors(%a: !T, %s: tensor<2x2xf32>) -> (!T, tensor<2x2xf32>) {
  %r = kin.dispatch @twice(%a) : (!T) -> !T
  %t = linalg.matmul ins(%s, %s : tensor<2x2xf32>, tensor<2x2xf32>) outs(%s : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r, %t : !T, tensor<2x2xf32>
}

// CHECK-LABEL: func.func @main(
// CHECK:         call @[[ADD:arith_addf_cpu_[^( ]*]](
// HOST:          call @[[MATMUL:linalg_matmul_cpu_[^( ]*]](
// MOVED:         call @[[MATMUL:linalg_matmul_dpu_[^( ]*]](%{{.*}}) {no_inline}
// CHECK:       func.func private @[[ADD]](
// CHECK-NEXT:    arith.addf
// What ended its `next` on tensors is not dispatched again on buffers.
// CHECK:       func.func private @[[SMALL]](
// CHECK:         linalg.matmul {kin.literal}
// CHECK:       func.func private @[[MATMUL]](
// HOST-NEXT:     linalg.matmul {kin.literal}
// MOVED-NEXT:    call @dpu_gemm(
func.func @main(%a: !T, %c: !T, %x: f32) -> (!T, f32) {
  %y = arith.addf %x, %x : f32
  %r = linalg.matmul ins(%a, %a : !T, !T) outs(%c : !T) -> !T
  return %r, %y : !T, f32
}

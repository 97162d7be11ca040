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

// CHECK-LABEL: func.func @main(
// CHECK:         call @[[ADD:arith_addf_cpu_[^( ]*]](
// HOST:          call @[[MATMUL:linalg_matmul_cpu_[^( ]*]](
// MOVED:         call @[[MATMUL:linalg_matmul_dpu_[^( ]*]](%{{.*}}) {no_inline}
// CHECK:       func.func private @[[ADD]](
// CHECK-NEXT:    arith.addf
// CHECK:       func.func private @[[MATMUL]](
// HOST-NEXT:     linalg.matmul {kin.literal}
// MOVED-NEXT:    call @dpu_gemm(
func.func @main(%a: !T, %c: !T, %x: f32) -> (!T, f32) {
  %y = arith.addf %x, %x : f32
  %r = linalg.matmul ins(%a, %a : !T, !T) outs(%c : !T) -> !T
  return %r, %y : !T, f32
}

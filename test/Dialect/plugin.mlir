// Stock mlir-opt, with the plugin, gives what kin-opt gives.
// Stock mlir-opt cannot load a plugin that has sanitizers.
// UNSUPPORTED: sanitizers

// DEFINE: %{pipeline} = --pass-pipeline='builtin.module(kin-offload{ops=math.sin},kin-resolve)'
// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin %{pipeline} -o %t
// RUN: kin-opt %s %{pipeline} | diff %t -
// RUN: FileCheck %s --input-file=%t

kin.overload "math.sin" on dpu (%x: f32) -> f32 { kin.return %x : f32 }

// CHECK: call @math_sin_dpu_
func.func @main(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}

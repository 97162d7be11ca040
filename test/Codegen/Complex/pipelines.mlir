// RUN: kin-opt %s --verify-roundtrip | FileCheck %s --check-prefix=SYNTAX
// RUN: kin-run %s | FileCheck %s
// RUN: kin-run %s --offload=spirv --explain 2>&1 | FileCheck %s --check-prefix=MOVED
// RUN: kin-run %s --offload=spirv | FileCheck %s

// Each pipeline leaves only real arithmetic.
// RUN: kin-opt %s --kin-to-loops -o %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir --check-prefix=LOWERED --implicit-check-not=kin.complex
// RUN: kin-run %t.mlir | FileCheck %s
// RUN: kin-opt %s --kin-to-parallel | FileCheck %s --check-prefix=LOWERED --implicit-check-not=kin.complex
// RUN: kin-opt %s --kin-to-gpu=offload=sm_90 | FileCheck %s --check-prefix=LOWERED --implicit-check-not=kin.complex
// RUN: kin-opt %s --kin-expand-for-host | FileCheck %s --check-prefix=LOWERED --implicit-check-not=kin.complex

// SYNTAX:  kin.complex log2 %{{.*}} : complex<f32>
// MOVED:   remark: {{.*}}moves to spirv
// LOWERED: math.log2
// CHECK:   [3+0j, -1-0j]

!c = complex<f32>

func.func private @bits(%z: !c) -> !c {
  %w = kin.complex log2 %z : !c
  return %w : !c
}

memref.global "private" constant @given : memref<2x!c> = dense<[(8.0, 0.0), (0.5, -0.0)]>

func.func @main() -> memref<2x!c> {
  %z = memref.get_global @given : memref<2x!c>
  %w = memref.alloc() : memref<2x!c>
  kin.map @bits ins(%z : memref<2x!c>) outs(%w : memref<2x!c>)
  return %w : memref<2x!c>
}

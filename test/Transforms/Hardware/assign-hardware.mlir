// RUN: kin-opt %s --split-input-file --verify-diagnostics \
// RUN:   --kin-assign-hardware='hardware=dpu host=x86_64_v3' | FileCheck %s

// CHECK: module attributes {kin.hardware = #kin.hardware<dpu>, kin.host = #kin.hardware<x86_64_v3>}

// CHECK-LABEL: func.func @unmarked()
// CHECK-SAME:    {kin.hardware = #kin.hardware<dpu>, kin.literal, kin.resolved}
func.func @unmarked() { return }

// CHECK-LABEL: func.func @pinned()
// CHECK-SAME:    kin.hardware = #kin.hardware<spirv>
func.func @pinned() attributes {kin.hardware = #kin.hardware<spirv>} { return }

// Nothing outside the module has a work item to pass.
// CHECK-LABEL: func.func private @takes_item(
func.func @takes_item(%item: !kin.item<1>) { return }

// The DPU's memory is the host's, so only the other space is kept.
// CHECK-LABEL: func.func @spaces(
// CHECK-SAME:    %[[A:.*]]: memref<f32>, %{{.*}}: memref<f32, #kin.device<spirv>>)
// CHECK-NEXT:    return %[[A]]
func.func @spaces(%a: memref<f32, #kin.device<dpu>>, %b: memref<f32, #kin.device<spirv>>) -> memref<f32> {
  %plain = memref.memory_space_cast %a : memref<f32, #kin.device<dpu>> to memref<f32>
  return %plain : memref<f32>
}

// -----

func.func @no_back_end(%a: memref<4xf32>) {
  // expected-error @below {{cannot lower code for gpu, which has no back end}}
  kin.map "math.sin" ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) on gpu
  return
}

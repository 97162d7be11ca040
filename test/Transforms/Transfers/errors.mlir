// RUN: kin-opt %s --split-input-file --kin-to-gpu --verify-diagnostics

func.func private @f(%a: memref<*xf32>) { return }
func.func @unranked(%a: memref<*xf32>) {
  // expected-error @below {{memref<*xf32> cannot be copied to spirv, which takes ranked, strided arrays of numbers}}
  kin.dispatch @f(%a) on spirv : (memref<*xf32>) -> ()
  return
}

// -----

func.func @other_space(%a: memref<4xf32, 5>) {
  // expected-error @below {{cannot be copied to spirv, since it has a memory space}}
  kin.map "math.sin" ins(%a : memref<4xf32, 5>) outs(%a : memref<4xf32, 5>) on spirv
  return
}

// -----

func.func @layout() {
  // expected-error @below {{cannot allocate an array with a layout on a device}}
  %a = memref.alloc() : memref<4xf32, strided<[2]>, #kin.device<spirv>>
  return
}

// -----

func.func @no_back_end() {
  // expected-error @below {{cannot lower code for gpu, which has no back end}}
  %a = memref.alloc() : memref<4xf32, #kin.device<gpu>>
  return
}

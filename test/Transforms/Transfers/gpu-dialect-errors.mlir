// No address reaches memory in which it means nothing.

// RUN: kin-opt %s --split-input-file --kin-to-llvm --verify-diagnostics

module attributes {gpu.container_module} {
  gpu.module @m attributes {kin.hardware = #kin.hardware<spirv>} {
    gpu.func @k(%a: memref<f32>) kernel { gpu.return }
  }
  func.func @other_driver(%n: index, %d: memref<f32, #kin.device<cuda>>) {
    %a = memref.memory_space_cast %d : memref<f32, #kin.device<cuda>> to memref<f32>
    // expected-error @below {{this launch runs on #kin.device<spirv>, but argument 1 is on #kin.device<cuda>}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : memref<f32>)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m attributes {kin.hardware = #kin.hardware<spirv>} {
    gpu.func @k(%a: memref<f32>) kernel { gpu.return }
  }
  func.func @other_device(%n: index, %d: memref<f32, #kin.device<spirv, 1>>) {
    %a = memref.memory_space_cast %d : memref<f32, #kin.device<spirv, 1>> to memref<f32>
    // expected-error @below {{but argument 1 is on #kin.device<spirv, 1>}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : memref<f32>)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m attributes {kin.hardware = #kin.hardware<spirv>} {
    gpu.func @k(%a: memref<f32>) kernel { gpu.return }
  }
  func.func @other_code(%n: index, %a: memref<f32>) {
    // expected-error @below {{a kernel for spirv cannot run on #kin.device<cuda>}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : memref<f32>) {kin.device = #kin.device<cuda>}
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m attributes {kin.hardware = #kin.hardware<spirv>} {
    gpu.func @k(%a: memref<memref<f32>>) kernel { gpu.return }
  }
  func.func @arrays_of_arrays(%n: index, %a: memref<memref<f32>>) {
    // expected-error @below {{cannot be copied to spirv, which takes ranked, strided arrays of numbers}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : memref<memref<f32>>)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m attributes {kin.hardware = #kin.hardware<spirv>} {
    gpu.func @k(%a: memref<f32, 1>) kernel { gpu.return }
  }
  func.func @other_space(%n: index, %a: memref<f32, 1>) {
    // expected-error @below {{cannot be copied to spirv, since it has a memory space}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : memref<f32, 1>)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m attributes {kin.hardware = #kin.hardware<spirv>} {
    gpu.func @k(%a: memref<f32>) kernel { gpu.return }
  }
  func.func @token(%n: index, %a: memref<f32>) {
    // expected-error @below {{work on a device runs in order, and takes no token or stream}}
    %done = gpu.launch_func async @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : memref<f32>)
    return
  }
}

// -----

func.func @not_outlined(%n: index) {
  // expected-error @below {{outline it with --gpu-kernel-outlining}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.terminator
  }
  return
}

// -----

func.func @no_device() {
  // expected-error @below {{an array on a device needs a memory space that names it}}
  %d = gpu.alloc() : memref<4xf32>
  return
}

// -----

func.func @layout() {
  // expected-error @below {{cannot allocate an array with a layout on a device}}
  %d = gpu.alloc() : memref<4xf32, strided<[2]>, #kin.device<spirv>>
  return
}

// -----

func.func @disguised(%a: memref<f32>) {
  // expected-error @+2 {{cannot change the space of device memory}}
  // expected-note @below {{use memref.copy}}
  %d = builtin.unrealized_conversion_cast %a : memref<f32> to memref<f32, #kin.device<spirv>>
  return
}

// RUN: kin-opt %s --split-input-file --kin-compile-gpu --verify-diagnostics

kin.target mine extends cuda {chip = "sm_99"}
// expected-error @below {{the chip of mine is 'sm_99', which is unknown; expected one of sm_70, sm_72, sm_75, sm_80, sm_86}}
gpu.module @code attributes {kin.hardware = #kin.hardware<mine>} {
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  // expected-error @below {{undefined symbol 'absent' in device code; name the file that defines it in 'kin.link'}}
  func.func private @absent()
  gpu.func @k() kernel {
    func.call @absent() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  // expected-error @below {{CUDA cannot link the name 'a.b'; expected a name that C allows}}
  func.func private @a.b()
  gpu.func @k() kernel {
    func.call @a.b() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  // expected-error @below {{the external function @f cannot take 'complex<f32>' on a device; pass it in a memref}}
  func.func private @f(complex<f32>)
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  // expected-error @below {{the external function @f cannot return several values}}
  func.func private @f() -> (f32, f32)
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  // expected-error @below {{the external function @f cannot return 'memref<4xf32>' on a device}}
  func.func private @f() -> memref<4xf32>
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  gpu.func @k(%x: f64) kernel {
    // expected-error @below {{cannot lower 'arith.extf' on 'f128' for a device, whose floats are f16, bf16, f32 and f64}}
    %y = arith.extf %x : f64 to f128
    gpu.return
  }
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  gpu.func @k(%n: index) kernel {
    // expected-error @below {{a private array on a device needs a static size, but this one is 'memref<?xf32>'}}
    %a = memref.alloca(%n) : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  gpu.func @k() kernel {
    // expected-error @below {{cannot lower 'memref.alloc' for a device; use 'memref.alloca'}}
    %a = memref.alloc() : memref<4xf32>
    gpu.return
  }
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  gpu.func @k(%a: memref<i128>) kernel {
    // expected-error @below {{an atomic cannot be of 'i128'; use a number of 8, 16, 32 or 64 bits}}
    %x = memref.load %a[] {kin.order = "acquire"} : memref<i128>
    gpu.return
  }
}

// -----

gpu.module @code attributes {kin.hardware = #kin.hardware<cuda>} {
  gpu.func @k(%a: memref<i32>, %x: i32) kernel {
    // expected-error @below {{cannot lower 'gpu.subgroup_reduce' of type '(i32) -> i32' for a device}}
    %sum = gpu.subgroup_reduce add %x : (i32) -> i32
    memref.store %sum, %a[] : memref<i32>
    gpu.return
  }
}

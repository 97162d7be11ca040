// RUN: kin-opt %s --split-input-file --kin-resolve --verify-diagnostics

kin.kernel @k(%item: !kin.item<1>, %a: memref<?x!kin.var<T>>) { kin.return }
// expected-note @below {{this signature takes memref<?xi64> as argument 2, not memref<?xf64>, counting the work item}}
kin.specialize @k on cuda : (memref<?xi64>)
// expected-note @below {{this signature takes memref<?xf32> as argument 2}}
kin.specialize @k on sm_80 : (memref<?xf32>)
func.func @outside_the_signatures(%n: index, %a: memref<?xf64>) {
  kin.launch @k range(%n) args(%a : memref<?xf64>) on spirv
  // expected-error @below {{@k cannot be launched on sm_90 with (memref<?xf64>): it is specialized there for the signatures (memref<?xf32>), (memref<?xi64>)}}
  kin.launch @k range(%n) args(%a : memref<?xf64>) on sm_90
  return
}

// -----

// expected-note @below {{needs T to be float, not i32}}
kin.kernel @k(%item: !kin.item<1>, %x: !kin.var<T>) where T: float { kin.return }
// expected-error @below {{no overload of @k accepts}}
kin.specialize @k on spirv : (i32)

// -----

!device = memref<4xf32, #kin.device<spirv>>
func.func @elsewhere(%a: !device) {
  // expected-error @below {{"math.sin" cannot run on cpu, since its arrays live on #kin.device<spirv>}}
  kin.map "math.sin" ins(%a : !device) outs(%a : !device) on cpu
  return
}

// -----

!first = memref<f32, #kin.device<cuda>>
!second = memref<f32, #kin.device<cuda, 1>>
func.func private @f(memref<f32>, memref<f32>)
func.func @two_devices(%a: !first, %b: !second) {
  // expected-error @below {{argument 2 is on #kin.device<cuda, 1>, but an earlier one is on #kin.device<cuda>}}
  kin.dispatch @f(%a, %b) on cuda : (!first, !second) -> ()
  return
}

// -----

!device = memref<f32, #kin.device<spirv>>
func.func @host_access(%a: !device, %x: f32) {
  // expected-note @below {{use memref.copy}}
  // expected-error @below {{'memref.load' on cpu cannot access device memory, #kin.device<spirv>}}
  %y = memref.load %a[] : !device
  // expected-note @below {{use memref.copy}}
  // expected-error @below {{'kin.atomic_store' on cpu cannot access}}
  kin.atomic_store %x, %a[] : !device
  // expected-note @below {{use memref.copy}}
  // expected-error @below {{'linalg.fill' on cpu cannot access}}
  linalg.fill ins(%x : f32) outs(%a : !device)
  // expected-note @below {{use memref.copy}}
  // expected-error @below {{cannot change the space of device memory}}
  %plain = memref.memory_space_cast %a : !device to memref<f32>
  memref.store %x, %plain[] : memref<f32>
  // expected-note @below {{use memref.copy}}
  // expected-error @below {{'memref.alloca' on cpu cannot give device memory}}
  %stack = memref.alloca() : !device
  return
}

// -----

// expected-error @below {{unknown hardware 'spriv'; did you mean 'spirv'}}
func.func private @f(memref<f32, #kin.device<spriv>>)

// -----

func.func private @helper(%item: !kin.item<1>) { return }
kin.kernel @k(%item: !kin.item<1>) {
  // expected-error @below {{on spirv cannot be given a work item from other hardware}}
  kin.dispatch @helper(%item) on spirv : (!kin.item<1>) -> ()
  kin.return
}
func.func @item_crosses(%n: index) {
  // expected-note @below {{in @k on cpu}}
  kin.launch @k range(%n) on cpu
  return
}

// -----

kin.target small extends spirv {atomics64 = false}
kin.kernel @k(%item: !kin.item<1>, %a: memref<i64>) {
  // expected-error @below {{'kin.atomic_load' needs 64-bit atomics, which small lacks}}
  %x = kin.atomic_load %a[] : memref<i64>
  kin.return
}
// expected-note @below {{in @k on small}}
kin.specialize @k on small : (memref<i64>)

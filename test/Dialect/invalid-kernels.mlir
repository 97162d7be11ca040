// RUN: kin-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a work item has 1 to 3 dimensions, not 4}}
func.func private @f(!kin.item<4>)

// -----

// expected-error @below {{unknown type '!kin.nditem'}}
func.func private @f(!kin.nditem<1>)

// -----

// expected-error @below {{a device's number is from 0 to 65535, not -1}}
func.func private @f(memref<f32, #kin.device<cuda, -1>>)

// -----

// expected-error @below {{a kernel returns nothing}}
kin.kernel @k(%item: !kin.item<1>, %x: f32) -> f32 { kin.return %x : f32 }

// -----

kin.kernel @k(%item: !kin.item<1>, %x: f32) {
  // expected-error @below {{a kernel returns nothing}}
  kin.return %x : f32
}

// -----

// expected-error @below {{must take a !kin.item or a !kin.nd_item first}}
kin.kernel @k(%x: f32) { kin.return }

// -----

// expected-error @below {{takes only one work item}}
kin.kernel @k(%a: !kin.item<1>, %b: !kin.item<1>) { kin.return }

// -----

// expected-error @below {{must take 'memref<?xf32>', since #kin.device<spirv> is erased}}
kin.kernel @k(%item: !kin.item<1>, %a: memref<?xf32, #kin.device<spirv>>) { kin.return }

// -----

kin.kernel @k(%item: !kin.item<1>) { kin.return }
func.func @f() {
  // expected-error @below {{needs a range of 1 to 3 dimensions, not 0}}
  kin.launch @k range() on cpu
  return
}

// -----

kin.kernel @k(%item: !kin.item<1>) { kin.return }
func.func @f(%n: index) {
  // expected-error @below {{needs as many local sizes as its range has dimensions, 1, not 2}}
  kin.launch @k range(%n) local(%n, %n) on cpu
  return
}

// -----

kin.kernel @k(%item: !kin.item<1>) { kin.return }
func.func @f(%n: index) {
  // expected-error @below {{has no array to say where it runs, so it needs 'on'}}
  kin.launch @k range(%n)
  return
}

// -----

// expected-note @below {{declared here}}
kin.kernel @k(%item: !kin.item<1>) { kin.return }
func.func @f(%n: index) {
  // expected-error @below {{so its launch cannot have 'local'}}
  kin.launch @k range(%n) local(%n) on cpu
  return
}

// -----

// expected-note @below {{declared here}}
kin.kernel @k(%item: !kin.nd_item<1>) { kin.return }
func.func @f(%n: index) {
  // expected-error @below {{so its launch needs 'local'}}
  kin.launch @k range(%n) on cpu
  return
}

// -----

// expected-note @below {{declared here}}
kin.kernel @k(%item: !kin.item<1>) { kin.return }
func.func @f(%n: index) {
  // expected-error @below {{but the range has 2 dimensions}}
  kin.launch @k range(%n, %n) on cpu
  return
}

// -----

// expected-note @below {{declared here}}
func.func private @g()
func.func @f(%n: index) {
  // expected-error @below {{@g is not a kernel}}
  kin.launch @g range(%n) on cpu
  return
}

// -----

kin.kernel @fill(%item: !kin.item<1>) { kin.return }
func.func @f(%n: index) {
  // expected-error @below {{unknown kernel @fil; did you mean @fill}}
  kin.launch @fil range(%n) on cpu
  return
}

// -----

// expected-note @below {{declared here}}
kin.kernel @k(%item: !kin.item<1>) { kin.return }
func.func @f(%item: !kin.item<1>) {
  // expected-error @below {{@k is a kernel, which only kin.launch can run}}
  kin.dispatch @k(%item) : (!kin.item<1>) -> ()
  return
}

// -----

kin.kernel @k(%item: !kin.item<1>) { kin.return }
kin.kernel @outer(%item: !kin.item<1>, %n: index) {
  // expected-error @below {{cannot be inside a kernel}}
  kin.launch @k range(%n) on cpu
  kin.return
}

// -----

kin.kernel @k(%item: !kin.item<1>) { kin.return }
func.func @f(%item: !kin.item<1>, %n: index) {
  // expected-error @below {{makes the work item itself}}
  kin.launch @k range(%n) args(%item : !kin.item<1>) on cpu
  return
}

// -----

kin.kernel @k(%item: !kin.item<1>) { kin.return }
func.func @f(%n: index, %a: memref<f32>, %b: memref<f32, #kin.device<spirv>>) {
  // expected-note @below {{move one with}}
  // expected-error @below {{has arrays in two places: argument 2 is a plain array, but argument 3 is on #kin.device<spirv>}}
  kin.launch @k range(%n) args(%n, %a, %b : index, memref<f32>, memref<f32, #kin.device<spirv>>)
  return
}

// -----

func.func @f(%a: memref<f32, #kin.device<spirv>>, %b: memref<f32, #kin.device<spirv, 1>>) {
  // expected-note @below {{move one with}}
  // expected-error @below {{argument 1 is on #kin.device<spirv>, but argument 2 is on #kin.device<spirv, 1>}}
  kin.map "math.sin" ins(%a : memref<f32, #kin.device<spirv>>) outs(%b : memref<f32, #kin.device<spirv, 1>>)
  return
}

// -----

kin.kernel @k(%item: !kin.item<1>) { kin.return }
// expected-error @below {{needs concrete types}}
kin.specialize @k on cpu : (!kin.var<T>)

// -----

kin.function @g
// expected-error @below {{must list the work item's type first}}
kin.specialize @g on cpu : (f32)

// -----

func.func @f(%item: !kin.item<1>) {
  // expected-error @below {{asks for dimension 1, which '!kin.item<1>' lacks}}
  %i = kin.id global %item[1] : !kin.item<1>
  return
}

// -----

func.func @f(%item: !kin.item<1>) {
  // expected-error @below {{with 'local' needs a !kin.nd_item}}
  %i = kin.range local %item[0] : !kin.item<1>
  return
}

// -----

func.func @f(%item: !kin.item<1>) {
  // expected-error @below {{must be a !kin.nd_item, since a !kin.item has no group}}
  kin.barrier %item : !kin.item<1>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must give an array in #gpu.address_space<workgroup>}}
  %a = kin.group_memory : memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{cannot give an array with a layout}}
  %a = kin.group_memory : memref<4xf32, strided<[2]>, #gpu.address_space<workgroup>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a size for each '?'}}
  %a = kin.group_memory : memref<?xf32, #gpu.address_space<workgroup>>
  return
}

// -----

kin.kernel @k(%item: !kin.item<1>) {
  // expected-error @below {{needs a kernel that takes a !kin.nd_item}}
  %a = kin.group_memory : memref<4xf32, #gpu.address_space<workgroup>>
  kin.return
}

// -----

func.func @f(%item: !kin.nd_item<1>, %x: f32) {
  // expected-error @below {{with 'xor' needs integers, not 'f32'}}
  %r = kin.group_reduce xor %x in %item : f32, !kin.nd_item<1>
  return
}

// -----

func.func @f(%item: !kin.nd_item<1>, %x: f32) {
  // expected-error @below {{cannot use 'exchange'}}
  %r = kin.group_scan exchange %x in %item : f32, !kin.nd_item<1>
  return
}

// -----

func.func @f(%item: !kin.nd_item<1>, %x: i128) {
  // expected-error @below {{needs a number of at most 64 bits}}
  %r = kin.group_reduce add %x in %item : i128, !kin.nd_item<1>
  return
}

// -----

func.func @f(%item: !kin.nd_item<1>, %x: f32) {
  // expected-error @below {{needs a local id for each dimension}}
  %r = kin.group_broadcast %x from %item[] : f32, !kin.nd_item<1>
  return
}

// -----

func.func @f(%a: memref<4xi32>) {
  // expected-error @below {{needs an index for each dimension}}
  %r = kin.atomic_load %a[] : memref<4xi32>
  return
}

// -----

func.func @f(%a: memref<i8>) {
  // expected-error @below {{needs elements of 32 or 64 bits, not 'i8'}}
  %r = kin.atomic_load %a[] : memref<i8>
  return
}

// -----

func.func @f(%a: memref<i32>) {
  // expected-error @below {{cannot have the order release}}
  %r = kin.atomic_load %a[] order(release) : memref<i32>
  return
}

// -----

func.func @f(%a: memref<i32>, %x: i32) {
  // expected-error @below {{cannot have the order acq_rel}}
  kin.atomic_store %x, %a[] order(acq_rel) : memref<i32>
  return
}

// -----

func.func @f(%a: memref<f32>, %x: f32) {
  // expected-error @below {{with 'umin' needs integers}}
  %r = kin.atomic_rmw umin %x, %a[] : memref<f32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must give an array of static size on a device}}
  %r = kin.failure_record [] : memref<32xi64>
  return
}

// -----

// expected-error @below {{'kin.link' must be an array of file names on a function without a body}}
func.func @f() attributes {kin.link = ["f.o"]} { return }

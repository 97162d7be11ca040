// RUN: kin-opt %s --split-input-file --kin-to-gpu --verify-diagnostics

func.func private @use(memref<4xf32>) attributes {kin.link = ["use.bc"]}
kin.kernel @k(%item: !kin.item<1>) {
  // expected-error @below {{cannot lower 'memref.alloc' for spirv: device code has no heap; use a memref.alloca of a constant size, or pass an array in}}
  %a = memref.alloc() : memref<4xf32>
  func.call @use(%a) : (memref<4xf32>) -> ()
  kin.return
}
kin.specialize @k on spirv : ()

// -----

func.func private @use(memref<?xf32>) attributes {kin.link = ["use.bc"]}
kin.kernel @k(%item: !kin.item<1>, %n: index) {
  // expected-error @below {{cannot lower 'memref.alloca' for spirv: a private array needs a constant size; use kin.group_memory, or pass an array in}}
  %a = memref.alloca(%n) : memref<?xf32>
  func.call @use(%a) : (memref<?xf32>) -> ()
  kin.return
}
kin.specialize @k on spirv : (index)

// -----

func.func private @use(memref<?xf32>) attributes {kin.link = ["use.bc"]}
kin.kernel @k(%item: !kin.item<1>) {
  %n = gpu.block_dim x
  // expected-error @below {{cannot lower 'memref.alloca' for spirv: a private array needs a constant shape and layout}}
  %a = memref.alloca(%n) : memref<?xf32>
  func.call @use(%a) : (memref<?xf32>) -> ()
  kin.return
}
kin.specialize @k on spirv : ()

// -----

// expected-note @below {{declared here}}
memref.global "private" @count : memref<i32> = dense<0>
kin.kernel @k(%item: !kin.item<1>, %x: i32) {
  // expected-error @below {{code for spirv cannot use @count, a mutable global; pass it as an argument}}
  %a = memref.get_global @count : memref<i32>
  memref.store %x, %a[] : memref<i32>
  kin.return
}
kin.specialize @k on spirv : (i32)

// -----

// expected-note @below {{declared here}}
memref.global "private" constant @table : memref<i32>
kin.kernel @k(%item: !kin.item<1>, %a: memref<i32>) {
  // expected-error @below {{code for spirv cannot use @table, a global that is defined elsewhere; pass it as an argument}}
  %t = memref.get_global @table : memref<i32>
  memref.copy %t, %a : memref<i32> to memref<i32>
  kin.return
}
kin.specialize @k on spirv : (memref<i32>)

// -----

// expected-note @below {{declared here}}
func.func private @missing()
kin.kernel @k(%item: !kin.item<1>) {
  // expected-error @below {{code for spirv cannot use @missing, which has no body; name a file that defines it with kin.link}}
  func.call @missing() : () -> ()
  kin.return
}
kin.specialize @k on spirv : ()

// -----

// expected-note @below {{declared here}}
llvm.mlir.global private constant @other(0 : i32) : i32
kin.kernel @k(%item: !kin.item<1>) {
  // expected-error @below {{code for spirv cannot use @other, which is no func.func or memref.global}}
  gpu.barrier {test.uses = @other}
  kin.return
}
kin.specialize @k on spirv : ()

// -----

func.func private @ping() {
  func.call @pong() : () -> ()
  return
}
func.func private @pong() {
  // expected-error @below {{this call is recursive, which code for spirv cannot be; write a loop instead}}
  func.call @ping() : () -> ()
  return
}
kin.kernel @k(%item: !kin.item<1>) {
  func.call @ping() : () -> ()
  kin.return
}
kin.specialize @k on spirv : ()

// -----

kin.kernel @k(%item: !kin.item<1>, %x: i32) {
  // expected-error @below {{cannot lower 'vector.print' for spirv: device code cannot print; store the value, and print it on the host}}
  vector.print %x : i32
  kin.return
}
kin.specialize @k on spirv : (i32)

// -----

func.func private @ignore(%a: memref<*xf32>) {
  return
}
kin.kernel @k(%item: !kin.item<1>, %a: memref<4xf32>) {
  // expected-error @below {{cannot lower 'memref.cast' for spirv: device code needs the rank of each array}}
  %any = memref.cast %a : memref<4xf32> to memref<*xf32>
  func.call @ignore(%any) : (memref<*xf32>) -> ()
  kin.return
}
kin.specialize @k on spirv : (memref<4xf32>)

// -----

kin.kernel @k(%item: !kin.item<1>) {
  // expected-error @below {{cannot lower 'async.runtime.create' for spirv, with the types '() -> !async.token'}}
  %token = async.runtime.create : !async.token
  kin.return
}
kin.specialize @k on spirv : ()

// -----

kin.kernel @k(%item: !kin.item<1>, %ok: i1) {
  %c0 = arith.constant 0 : index
  gpu.warp_execute_on_lane_0(%c0)[32] {
    // expected-error @below {{cannot lower a check inside 'gpu.warp_execute_on_lane_0' for a device}}
    cf.assert %ok, "no"
  }
  kin.return
}
kin.specialize @k on spirv : (i1)

// -----

kin.kernel @k(%item: !kin.item<1>, %p: !llvm.ptr) {
  kin.return
}
// expected-error @below {{cannot pass '!llvm.ptr' to a device, which takes numbers, vectors, and ranked, strided arrays in its global memory}}
kin.specialize @k on spirv : (!llvm.ptr)

// -----

kin.kernel @k(%item: !kin.item<1>) {
  kin.return
}
func.func private @f(%n: index) {
  // expected-error @below {{cannot lower 'kin.launch' for spirv: only the host gives work to a device; compile this function for a CPU, and offload from there}}
  kin.launch @k range(%n) on spirv
  return
}
func.func @main(%n: index) {
  kin.dispatch @f(%n) on spirv : (index) -> ()
  return
}

// -----

func.func private @f() -> !llvm.ptr {
  %p = ub.poison : !llvm.ptr
  return %p : !llvm.ptr
}
func.func @main() {
  // expected-error @below {{cannot return '!llvm.ptr' from a device, which returns numbers and vectors}}
  %p = kin.dispatch @f() on spirv : () -> !llvm.ptr
  return
}

// -----

func.func private @f() {
  // expected-error @below {{group memory needs a kernel that takes a !kin.nd_item, but this code runs outside any kernel}}
  %a = kin.group_memory : memref<4xf32, #gpu.address_space<workgroup>>
  return
}
func.func @main() {
  kin.dispatch @f() on spirv : () -> ()
  return
}

// -----

func.func private @g() {
  return
}
func.func private @ignore(%g: () -> ()) {
  return
}
kin.kernel @k(%item: !kin.item<1>) {
  %g = func.constant @g : () -> ()
  // expected-error @below {{cannot lower 'func.constant' for spirv: device code calls functions only by name}}
  func.call @ignore(%g) : (() -> ()) -> ()
  kin.return
}
kin.specialize @k on spirv : ()

// -----

// expected-error @below {{code for spirv has no address on the host; call this function directly}}
func.func private @f() attributes {kin.hardware = #kin.hardware<spirv>} {
  return
}
func.func @main() -> (() -> ()) {
  %f = func.constant @f : () -> ()
  return %f : () -> ()
}

// -----

kin.kernel @k(%item: !kin.nd_item<2>) {
  kin.return
}
func.func @large_group() {
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  kin.launch @k range(%c64, %c64) local(%c32, %c32) on sm_90
  // expected-warning @below {{a group of 2048 work items is too large for sm_90, which allows at most 1024, so this launch will fail; use a smaller local size}}
  kin.launch @k range(%c64, %c64) local(%c32, %c64) on sm_90
  return
}

// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-to-parallel -o /dev/null
// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-to-loops -o /dev/null

func.func private @down(%item: !kin.nd_item<1>, %again: i1) {
  kin.barrier %item : !kin.nd_item<1>
  scf.if %again {
    // expected-error @below {{a function that takes the work item or has group memory must be inlined into its kernel, but this call is recursive}}
    func.call @down(%item, %again) : (!kin.nd_item<1>, i1) -> ()
  }
  return
}
kin.kernel @recursive(%item: !kin.nd_item<1>, %again: i1) {
  func.call @down(%item, %again) : (!kin.nd_item<1>, i1) -> ()
  kin.return
}
kin.specialize @recursive on cpu : (i1)

// -----

func.func private @elsewhere(!kin.item<1>)
kin.kernel @external(%item: !kin.item<1>) {
  // expected-error @below {{must be inlined into its kernel, but this one has no body}}
  func.call @elsewhere(%item) : (!kin.item<1>) -> ()
  kin.return
}
kin.specialize @external on dpu : ()

// -----

func.func private @stuck(%item: !kin.nd_item<1>, %ends: i1) {
  cf.cond_br %ends, ^end, ^never
^never:
  ub.unreachable
^end:
  return
}
kin.kernel @unstructured_callee(%item: !kin.nd_item<1>, %ends: i1) {
  // expected-error @below {{but its control flow has no structured form; end each path with a return}}
  func.call @stuck(%item, %ends) : (!kin.nd_item<1>, i1) -> ()
  kin.return
}
kin.specialize @unstructured_callee on cpu : (i1)

// -----

// expected-error @below {{this kernel's control flow has no structured form; end each path with a return}}
func.func private @unstructured(%item: !kin.nd_item<1>, %ends: i1) {
  cf.cond_br %ends, ^end, ^never
^never:
  ub.unreachable
^end:
  return
}
kin.specialize @unstructured on cpu : (i1)

// -----

kin.kernel @in_parallel(%item: !kin.nd_item<1>, %n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    // expected-error @below {{'kin.barrier' cannot be inside 'scf.parallel'; only loops that run in order, and conditions, may hold it}}
    kin.barrier %item : !kin.nd_item<1>
  }
  kin.return
}
kin.specialize @in_parallel on cpu : (index)

// -----

kin.kernel @indirect(%item: !kin.item<1>, %f: (!kin.item<1>) -> ()) {
  // expected-error @below {{cannot pass the work item to 'func.call_indirect'; only a direct call can take it}}
  func.call_indirect %f(%item) : (!kin.item<1>) -> ()
  kin.return
}
func.func private @target(%item: !kin.item<1>) {
  return
}
func.func @main(%n: index) {
  %f = func.constant @target : (!kin.item<1>) -> ()
  kin.launch @indirect range(%n) args(%f : (!kin.item<1>) -> ()) on cpu
  return
}

// -----

kin.kernel @inner(%item: !kin.item<1>) {
  kin.return
}
func.func private @launches(%item: !kin.item<1>, %n: index) {
  // expected-error @below {{a kernel cannot launch another}}
  kin.launch @inner range(%n) on cpu
  return
}
kin.kernel @outer(%item: !kin.item<1>, %n: index) {
  func.call @launches(%item, %n) : (!kin.item<1>, index) -> ()
  kin.return
}
kin.specialize @outer on cpu : (index)

// -----

!row = memref<?xf32, #gpu.address_space<workgroup>>
kin.kernel @size_from_id(%item: !kin.nd_item<1>) {
  // expected-note @below {{this one depends on 'kin.id'}}
  %i = kin.id group %item[0] : !kin.nd_item<1>
  %n = arith.addi %i, %i : index
  // expected-error @below {{the sizes of group memory must be computed from constants, the kernel's scalar arguments, the sizes of its arrays and kin.range}}
  %row = kin.group_memory(%n) : !row
  %x = memref.load %row[%n] : !row
  memref.store %x, %row[%n] : !row
  kin.return
}
kin.specialize @size_from_id on cpu : ()

// -----

!row = memref<?xf32, #gpu.address_space<workgroup>>
kin.kernel @size_from_memory(%item: !kin.nd_item<1>, %size: memref<index>) {
  // expected-note @below {{this one depends on 'memref.load'}}
  %n = memref.load %size[] : memref<index>
  // expected-error @below {{the sizes of group memory must be computed from}}
  %row = kin.group_memory(%n) : !row
  %x = memref.load %row[%n] : !row
  memref.store %x, %row[%n] : !row
  kin.return
}
kin.specialize @size_from_memory on cpu : (memref<index>)

// -----

!row = memref<?xf32, #gpu.address_space<workgroup>>
kin.kernel @size_from_loop(%item: !kin.nd_item<1>, %begin: index, %end: index) {
  // expected-note @below {{this one depends on a variable of this loop}}
  scf.for %n = %begin to %end step %begin {
    // expected-error @below {{the sizes of group memory must be computed from}}
    %row = kin.group_memory(%n) : !row
    %x = memref.load %row[%n] : !row
    memref.store %x, %row[%n] : !row
  }
  kin.return
}
kin.specialize @size_from_loop on cpu : (index, index)

// -----

func.func private @stage() {
  // expected-error @below {{group memory needs a kernel that takes a !kin.nd_item, since a !kin.item has no group}}
  %row = kin.group_memory : memref<4xf32, #gpu.address_space<workgroup>>
  return
}
// expected-note @below {{reached from this kernel}}
kin.kernel @no_group(%item: !kin.item<1>) {
  func.call @stage() : () -> ()
  kin.return
}
kin.specialize @no_group on cpu : ()

// -----

func.func @no_kernel(%x: f32) -> f32 {
  // expected-error @below {{group memory needs a kernel that takes a !kin.nd_item, but this code runs outside any kernel}}
  %cell = kin.group_memory : memref<f32, #gpu.address_space<workgroup>>
  memref.store %x, %cell[] : memref<f32, #gpu.address_space<workgroup>>
  %y = memref.load %cell[] : memref<f32, #gpu.address_space<workgroup>>
  return %y : f32
}

// -----

// expected-error @below {{a function that takes a work item can only be launched, or called from a kernel}}
func.func private @position(%item: !kin.item<1>) -> index {
  %i = kin.id global %item[0] : !kin.item<1>
  return %i : index
}
func.func @made_up() -> index {
  %item = ub.poison : !kin.item<1>
  %i = func.call @position(%item) : (!kin.item<1>) -> index
  return %i : index
}

// -----

kin.kernel @dynamic_private(%item: !kin.nd_item<1>, %n: index, %x: memref<?xf32>) {
  // expected-error @below {{a private array that is used on both sides of a barrier needs a static shape and no layout, not 'memref<?xf32>'}}
  %own = memref.alloca(%n) : memref<?xf32>
  memref.copy %x, %own : memref<?xf32> to memref<?xf32>
  kin.barrier %item : !kin.nd_item<1>
  memref.copy %own, %x : memref<?xf32> to memref<?xf32>
  kin.return
}
kin.specialize @dynamic_private on cpu : (index, memref<?xf32>)

// -----

kin.kernel @vast_private(%item: !kin.nd_item<1>, %x: memref<?xf64>) {
  // expected-error @below {{no memory can hold the private array 'memref<9223372036854775807xf64>'}}
  %own = memref.alloca() : memref<9223372036854775807xf64>
  %all = memref.cast %own : memref<9223372036854775807xf64> to memref<?xf64>
  memref.copy %x, %all : memref<?xf64> to memref<?xf64>
  kin.barrier %item : !kin.nd_item<1>
  memref.copy %all, %x : memref<?xf64> to memref<?xf64>
  kin.return
}
kin.specialize @vast_private on cpu : (memref<?xf64>)

// -----

func.func private @choose(index) -> (() -> ())
kin.kernel @unstorable(%item: !kin.nd_item<1>) {
  %i = kin.id local %item[0] : !kin.nd_item<1>
  // expected-error @below {{a value of type '() -> ()' cannot be kept across a barrier; compute it again}}
  %f = func.call @choose(%i) : (index) -> (() -> ())
  kin.barrier %item : !kin.nd_item<1>
  func.call_indirect %f() : () -> ()
  kin.return
}
kin.specialize @unstorable on cpu : ()

// -----

memref.global "private" @tile : memref<f32, #gpu.address_space<workgroup>>
func.func @global_tile() -> f32 {
  // expected-error @below {{on the host a global cannot be in #gpu.address_space<workgroup>; use kin.group_memory or memref.alloca}}
  %tile = memref.get_global @tile : memref<f32, #gpu.address_space<workgroup>>
  %x = memref.load %tile[] : memref<f32, #gpu.address_space<workgroup>>
  return %x : f32
}

// -----

func.func @tiled(%x: memref<8xi32, affine_map<(i) -> (i floordiv 2)>>, %i: index) -> i32 {
  // expected-error @below {{an atomic on the host needs a strided array in the host's memory}}
  %y = kin.atomic_load %x[%i] : memref<8xi32, affine_map<(i) -> (i floordiv 2)>>
  return %y : i32
}

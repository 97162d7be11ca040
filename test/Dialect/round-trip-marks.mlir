// The attributes that Kin puts on other dialects' ops, and on its own sites.
// RUN: kin-opt %s --verify-roundtrip | kin-opt | FileCheck %s
// RUN: kin-opt %s --mlir-print-op-generic | kin-opt | FileCheck %s
// RUN: kin-opt %s --emit-bytecode | kin-opt | FileCheck %s

// CHECK:      module attributes {kin.host = #kin.hardware<x86_64_v3>, kin.libraries = ["0123abcd"]
// CHECK-SAME:   kin.present = [#kin.present<node = <rocm>, chip = "gfx1030", capabilities = 15, driver_version = 0>]
module attributes {
  kin.host = #kin.hardware<x86_64_v3>, kin.libraries = ["0123abcd"],
  kin.present = [#kin.present<node = <rocm>, chip = "gfx1030", capabilities = 15, driver_version = 0>]
} {}

// CHECK: @linked(f32) -> f32 attributes {kin.link = ["vendor.o"], kin.on_host = "it prints"}
func.func private @linked(f32) -> f32 attributes {kin.link = ["vendor.o"], kin.on_host = "it prints"}

// CHECK: @square({{.*}} attributes {kin.pattern}
func.func private @square(%x: f32) -> f32 attributes {kin.pattern} {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

// CHECK: kin.overload @square on dpu {{.*}} attributes {kin.provided = "0123abcd"}
kin.overload @square on dpu (%x: f32) -> f32 attributes {kin.provided = "0123abcd"} {
  kin.return %x : f32
}

// CHECK: @resolved({{.*}} attributes {kin.checked, kin.guard, kin.resolved, kin.source = @square, kin.vendor = 1 : i64}
// CHECK:   {kin.literal}
func.func private @resolved(%x: f32) -> f32
    attributes {kin.checked, kin.guard, kin.resolved, kin.source = @square, kin.vendor = 1} {
  %y = arith.mulf %x, %x {kin.literal} : f32
  return %y : f32
}

// CHECK-LABEL: @loops
// CHECK: } {kin.in_order, kin.independent, kin.settled}
// CHECK: } {kin.dependence = "why", kin.prange = "trusted", kin.serial}
func.func @loops(%begin: index, %end: index, %step: index) {
  scf.for %i = %begin to %end step %step {
  } {kin.in_order, kin.independent, kin.settled}
  scf.parallel (%i) = (%begin) to (%end) step (%step) {
  } {kin.dependence = "why", kin.prange = "trusted", kin.serial}
  return
}

// CHECK-LABEL: @memory
// CHECK: memref.alloc() {kin.invariant, kin.temporary}
// CHECK: memref.view {{.*}} {kin.count}
// CHECK: memref.atomic_rmw {{.*}} {kin.order = "acq_rel", kin.scope = "device"}
func.func @memory(%offset: index, %one: i64) {
  %block = memref.alloc() {kin.invariant, kin.temporary} : memref<16xi8>
  %count = memref.view %block[%offset][] {kin.count} : memref<16xi8> to memref<i64>
  %old = memref.atomic_rmw addi %one, %count[] {kin.order = "acq_rel", kin.scope = "device"}
      : (i64, memref<i64>) -> i64
  return
}

kin.kernel @fill(%item: !kin.nd_item<1>, %a: memref<?xf32>) { kin.return }

// CHECK-LABEL: @sites
// CHECK: kin.dispatch @square{{.*}} {kin.moves = [#kin.move<cpu to dpu>], kin.while_guarded}
// CHECK: call @linked{{.*}} {kin.stays, kin.step = "name"}
// CHECK: kin.map @square {{.*}} {kin.assign, kin.in_place}
// CHECK: kin.launch @fill {{.*}} {kin.check_barriers, kin.overwritten = array<i64: 0>}
func.func @sites(%x: f32, %a: memref<?xf32>, %n: index) {
  %0 = kin.dispatch @square(%x) {kin.moves = [#kin.move<cpu to dpu>], kin.while_guarded} : (f32) -> f32
  %1 = call @linked(%x) {kin.stays, kin.step = "name"} : (f32) -> f32
  kin.map @square ins(%x : f32) outs(%a : memref<?xf32>) {kin.assign, kin.in_place}
  kin.launch @fill range(%n) local(%n) args(%a : memref<?xf32>)
      {kin.check_barriers, kin.overwritten = array<i64: 0>}
  return
}

// CHECK: gpu.binary @code {kin.hardware = #kin.hardware<cuda>, kin.needs = ["f64"]}
// CHECK: gpu.launch_func {{.*}} {kin.device = #kin.device<cuda, 1>}
module attributes {gpu.container_module} {
  gpu.binary @code {kin.hardware = #kin.hardware<cuda>, kin.needs = ["f64"]} [#gpu.object<#nvvm.target, "">]
  func.func @launch(%n: index) {
    gpu.launch_func @code::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
        {kin.device = #kin.device<cuda, 1>}
    return
  }
}

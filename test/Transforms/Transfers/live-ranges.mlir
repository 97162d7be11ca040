// Which copies are made, and where.
// DEFINE: %{run} = kin-opt %s --kin-resolve --kin-assign-hardware
// RUN: %{run} --kin-insert-transfers | FileCheck %s --implicit-check-not=gpu.memcpy
// RUN: %{run} --kin-insert-transfers=explain -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXPLAIN

!a = memref<8xf32>
!half = memref<4xf32, strided<[1], offset: ?>>
!device = memref<8xf32, #kin.device<spirv>>
func.func private @unknown()

kin.kernel @move(%item: !kin.item<1>, %in: !kin.var<I>, %out: !kin.var<O>) {
  %i = kin.id global %item[0] : !kin.item<1>
  %x = kin.dispatch "memref.load"(%in, %i) : (!kin.var<I>, index) -> f32
  kin.dispatch "memref.store"(%x, %out, %i) : (f32, !kin.var<O>, index) -> ()
  kin.return
}

// A kernel may leave elements unwritten, so its output goes in too.
// CHECK-LABEL: func.func @written_goes_both_ways(
// CHECK-DAG:     gpu.memcpy %{{.*}}, %arg1 :
// CHECK-DAG:     gpu.memcpy %{{.*}}, %arg2 :
// CHECK:         kin.launch
// CHECK:         gpu.memcpy %arg2,
// EXPLAIN:      remark: argument 1 is copied to spirv; it is not copied back, since no step writes it
// EXPLAIN:      remark: argument 2 is copied to spirv; it is copied back
func.func @written_goes_both_ways(%n: index, %a: !a, %b: !a) {
  kin.launch @move range(%n) args(%a, %b : !a, !a) on spirv
  return
}

// CHECK-LABEL: func.func @temporary_never_moves(
// CHECK:         gpu.memcpy %{{.*}}, %arg0 :
// CHECK:         kin.map
// CHECK:         kin.map
// CHECK:         gpu.memcpy %arg1,
// EXPLAIN-DAG:  remark: argument 2 is not copied to spirv, since it is fresh; it is not copied back, since it is not used again
// EXPLAIN-DAG:  note: it stays there for this step
// EXPLAIN-DAG:  remark: argument 2 is not copied to spirv, since it is overwritten whole; it is copied back
func.func @temporary_never_moves(%a: !a, %b: !a) {
  %t = memref.alloc() : !a
  kin.map "math.sin" ins(%a : !a) outs(%t : !a) on spirv
  kin.map "math.cos" ins(%t : !a) outs(%b : !a) on spirv
  memref.dealloc %t : !a
  return
}

// CHECK-LABEL: func.func @swapped_in_a_loop(
// CHECK-COUNT-2: gpu.memcpy
// CHECK:         scf.for
// CHECK:           kin.launch
// CHECK:           scf.yield
// CHECK-COUNT-2: gpu.memcpy
// EXPLAIN:      note: it is on the device from here on
func.func @swapped_in_a_loop(%c0: index, %c1: index, %n: index, %a: !a, %b: !a) {
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%in = %a, %out = %b) -> (!a, !a) {
    kin.launch @move range(%n) args(%in, %out : !a, !a) on spirv
    scf.yield %out, %in : !a, !a
  }
  return
}

// Another argument may be the same memory, and unknown code may reach either.
// CHECK-LABEL: func.func @host_may_touch(
// CHECK:         kin.map
// CHECK:         gpu.memcpy %arg0,
// CHECK:         memref.load
// CHECK:         gpu.memcpy %{{.*}}, %arg0 :
// CHECK:         kin.map
// CHECK:         gpu.memcpy %arg0,
// CHECK:         call @unknown
func.func @host_may_touch(%a: !a, %other: memref<f32>, %x: f32) {
  kin.map "math.sin" ins(%x : f32) outs(%a : !a) on spirv
  %y = memref.load %other[] : memref<f32>
  kin.map "math.sin" ins(%a : !a) outs(%a : !a) on spirv
  call @unknown() : () -> ()
  return
}

// CHECK-LABEL: func.func @host_cannot_touch(
// CHECK:         gpu.memcpy %{{.*}}, %arg0 :
// CHECK:         kin.map
// CHECK:         memref.load
// CHECK:         kin.map
// CHECK:         call @unknown
// CHECK:         kin.map
// CHECK:         gpu.memcpy %alloc,
// CHECK:         return
func.func @host_cannot_touch(%a: !a, %i: index) -> !a {
  %t = memref.alloc() : !a
  kin.map "math.sin" ins(%a : !a) outs(%t : !a) on spirv
  %y = memref.load %a[%i] : !a
  kin.map "arith.addf" ins(%a, %t : !a, !a) outs(%t : !a) on spirv
  call @unknown() : () -> ()
  kin.map "math.sin" ins(%t : !a) outs(%t : !a) on spirv
  return %t : !a
}

// A step that may not run must not need a device.
// CHECK-LABEL: func.func @conditional(
// CHECK-NEXT:    scf.if
// CHECK:           gpu.memcpy
// CHECK:           kin.reduce
func.func @conditional(%use: i1, %a: !a, %x: f32) {
  scf.if %use {
    %sum = kin.reduce "arith.addf" ins(%a : !a) init(%x : f32) on spirv
  }
  return
}

// Other threads may own the rest of an argument.
// CHECK-LABEL: func.func @only_own_elements(
// CHECK:         scf.for
// CHECK:           %[[VIEW:.*]] = memref.subview
// CHECK:           kin.map
// CHECK:           gpu.memcpy %[[VIEW]],
func.func @only_own_elements(%c0: index, %c4: index, %n: index, %a: !a, %x: f32) {
  scf.for %i = %c0 to %n step %c4 {
    %view = memref.subview %a[%i] [4] [1] : !a to !half
    kin.map "math.sin" ins(%x : f32) outs(%view : !half) on spirv
  }
  return
}

// CHECK-LABEL: func.func @explicit(
// CHECK:         %[[D:.*]] = gpu.alloc () : memref<8xf32, #kin.device<spirv>>
// CHECK:         gpu.memcpy %[[D]], %arg0
// CHECK:         gpu.dealloc %[[D]]
func.func @explicit(%a: !a) {
  %d = memref.alloc() : !device
  memref.copy %a, %d : !a to !device
  memref.dealloc %d : !device
  return
}

// CHECK-LABEL: func.func @exported(
// CHECK-SAME:    kin.hardware<cpu>
// CHECK:         gpu.memcpy
// CHECK:         call @exported_device(
// CHECK:       func.func private @exported_device(
// CHECK-SAME:    kin.hardware<spirv>
func.func @exported(%a: memref<f32>) -> f32 attributes {kin.hardware = #kin.hardware<spirv>} {
  %x = memref.load %a[] : memref<f32>
  return %x : f32
}

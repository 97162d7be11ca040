// RUN: kin-opt %s --verify-roundtrip | kin-opt | FileCheck %s
// RUN: kin-opt %s --mlir-print-op-generic | kin-opt | FileCheck %s
// RUN: kin-opt %s --emit-bytecode | kin-opt | FileCheck %s

!T = !kin.var<T>
!item = !kin.nd_item<2>
!second = memref<?xf32, #kin.device<CUDA, 1>>

// CHECK-LABEL: kin.kernel @positions(%arg0: !kin.nd_item<2>, %arg1: memref<?x!kin.var<T>>) where T: float attributes {test.note} {
// CHECK-NEXT:    kin.id global %arg0[0] : !kin.nd_item<2>
// CHECK-NEXT:    kin.id local %arg0[1] : !kin.nd_item<2>
// CHECK-NEXT:    %[[N:.*]] = kin.range group %arg0[1] : !kin.nd_item<2>
// CHECK-NEXT:    kin.group_memory : memref<4xf32, #gpu.address_space<workgroup>>
// CHECK-NEXT:    kin.group_memory(%[[N]]) : memref<2x?x!kin.var<T>, #gpu.address_space<workgroup>>
kin.kernel @positions(%item: !item, %a: memref<?x!T>) where T: float attributes {test.note} {
  %i = kin.id global %item[0] : !item
  %j = kin.id local %item[1] : !item
  %n = kin.range group %item[1] : !item
  %fixed = kin.group_memory() : memref<4xf32, #gpu.address_space<workgroup>>
  %sized = kin.group_memory(%n) : memref<2x?x!T, #gpu.address_space<workgroup>>
  kin.return
}

// CHECK-LABEL: kin.kernel private @collectives(
// CHECK-NEXT:    kin.barrier %arg0 : !kin.nd_item<2>
// CHECK-NEXT:    kin.barrier %arg0 scope(device) : !kin.nd_item<2>
// CHECK-NEXT:    kin.group_reduce umax %arg1 in %arg0 : i32, !kin.nd_item<2>
// CHECK-NEXT:    kin.group_scan add %arg1 in %arg0 : i32, !kin.nd_item<2>
// CHECK-NEXT:    kin.group_scan exclusive mul %arg1 in %arg0 : i32, !kin.nd_item<2>
// CHECK-NEXT:    kin.group_broadcast %arg1 from %arg0[%arg2, %arg2] : i32, !kin.nd_item<2>
// CHECK-NEXT:    kin.item_returns
kin.kernel private @collectives(%item: !item, %x: i32, %i: index) {
  kin.barrier %item scope(group) : !item
  kin.barrier %item scope(device) : !item
  %a = kin.group_reduce umax %x in %item : i32, !item
  %b = kin.group_scan add %x in %item : i32, !item
  %c = kin.group_scan exclusive mul %x in %item : i32, !item
  %d = kin.group_broadcast %x from %item[%i, %i] : i32, !item
  kin.item_returns
  kin.return
}

// CHECK-LABEL: func.func @atomics(
// CHECK-NEXT:    kin.atomic_rmw add %arg1, %arg0[%arg2] : memref<?xf32>
// CHECK-NEXT:    kin.atomic_rmw exchange %arg1, %arg0[%arg2] order(seq_cst) scope(system) : memref<?xf32>
// CHECK-NEXT:    kin.atomic_load %arg0[%arg2] order(acquire) : memref<?xf32>
// CHECK-NEXT:    kin.atomic_store %arg1, %arg0[%arg2] scope(group) : memref<?xf32>
// CHECK-NEXT:    kin.atomic_cas %arg1, %arg1, %arg0[%arg2] order(acq_rel) : memref<?xf32>
// CHECK-NEXT:    kin.fence{{ *$}}
// CHECK-NEXT:    kin.fence order(release) scope(group)
func.func @atomics(%a: memref<?xf32>, %x: f32, %i: index) {
  %0 = kin.atomic_rmw add %x, %a[%i] order(relaxed) scope(device) : memref<?xf32>
  %1 = kin.atomic_rmw exchange %x, %a[%i] scope(system) order(seq_cst) : memref<?xf32>
  %2 = kin.atomic_load %a[%i] order(acquire) : memref<?xf32>
  kin.atomic_store %x, %a[%i] scope(group) : memref<?xf32>
  %3 = kin.atomic_cas %x, %x, %a[%i] order(acq_rel) : memref<?xf32>
  kin.fence
  kin.fence order(release) scope(group)
  return
}

kin.kernel @nothing(%item: !kin.item<1>) { kin.return }

// CHECK:      kin.specialize @positions on spirv : (memref<?xf32>)
// CHECK-NEXT: kin.specialize @nothing on cuda : ()
kin.specialize @positions on spirv : (memref<?xf32>)
kin.specialize @nothing on cuda : ()

// CHECK-LABEL: func.func @launches(
// CHECK-NEXT:    kin.launch @positions range(%arg0, %arg0) local(%arg0, %arg0) args(%arg1 : memref<?xf32, #kin.device<cuda, 1>>){{$}}
// CHECK-NEXT:    kin.launch @nothing range(%arg0) args() on dpu {test.note}
// CHECK-NEXT:    kin.launch @nothing range(%arg0) args() on dpu{{$}}
// CHECK-NEXT:    kin.failure_record [#kin.failure<range, "{0}", {{.*}}>] : memref<32xi64, #kin.device<spirv>>
func.func @launches(%n: index, %a: !second) {
  kin.launch @positions range(%n, %n) local(%n, %n) args(%a : !second)
  kin.launch @nothing range(%n) args() on dpu {test.note}
  kin.launch @nothing on dpu range(%n)
  %record = kin.failure_record [#kin.failure<range, "{0}", loc("f.py":3:5)>] : memref<32xi64, #kin.device<spirv, 0>>
  return
}

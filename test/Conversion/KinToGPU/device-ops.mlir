// RUN: kin-opt %s --split-input-file --kin-to-gpu -o %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir --implicit-check-not=kin.atomic --implicit-check-not=kin.group --implicit-check-not=kin.map --implicit-check-not=kin.reduce
// RUN: kin-opt %t.mlir --split-input-file --kin-to-gpu | diff - %t.mlir

// CHECK-LABEL: gpu.func @atomics_
// CHECK:         memref.atomic_rmw maxnumf {{.*}} {kin.order = "acq_rel", kin.scope = "group"}
// CHECK:         memref.generic_atomic_rmw
// CHECK-NEXT:    ^bb0(%[[OLD:.*]]: f32):
// CHECK-NEXT:      %[[BITS:.*]] = arith.bitcast %[[OLD]]
// CHECK-NEXT:      %[[SAME:.*]] = arith.cmpi eq, %[[BITS]]
// CHECK-NEXT:      arith.select %[[SAME]], %{{.*}}, %[[OLD]]
// CHECK:         memref.load {{.*}} {kin.order = "acquire", kin.scope = "device"}
// CHECK:         memref.store {{.*}} {kin.order = "relaxed", kin.scope = "system"}
// CHECK-NEXT:    llvm.fence syncscope("workgroup") release
// CHECK-NEXT:    llvm.fence acq_rel
// CHECK-NEXT:    gpu.barrier
kin.kernel @atomics(%item: !kin.nd_item<1>, %a: memref<f32>, %x: f32) {
  %max = kin.atomic_rmw max %x, %a[] order(acq_rel) scope(group) : memref<f32>
  %old = kin.atomic_cas %max, %x, %a[] : memref<f32>
  %unused = kin.atomic_load %a[] order(acquire) : memref<f32>
  kin.atomic_store %old, %a[] scope(system) : memref<f32>
  kin.fence order(relaxed)
  kin.fence order(release) scope(group)
  kin.barrier %item scope(system) : !kin.nd_item<1>
  kin.return
}
kin.specialize @atomics on sm_90 : (memref<f32>, f32)

// -----

// A number of 64 bits is shuffled in halves, and only where there are subgroups.
// CHECK-LABEL:    gpu.func @total_spirv_
// CHECK-NOT:        gpu.shuffle
// CHECK-LABEL:    gpu.func @total_sm_90_
// CHECK-SAME:       memref<32xf64, #gpu.address_space<workgroup>>
// CHECK-COUNT-10:   gpu.shuffle up {{.*}}, %c32_i32 : i32
// CHECK-NOT:        gpu.shuffle
kin.kernel @total(%item: !kin.nd_item<2>, %a: memref<f64>, %x: f64) {
  %sum = kin.group_reduce add %x in %item : f64, !kin.nd_item<2>
  memref.store %sum, %a[] : memref<f64>
  kin.return
}
kin.specialize @total on sm_90 : (memref<f64>, f64)
kin.specialize @total on spirv : (memref<f64>, f64)

// -----

// A check that a constant local size settles leaves no trace.
// CHECK-LABEL: gpu.func @cannot_fail_
// CHECK-SAME:    (%{{[a-z0-9]*}}: memref<index>, %{{[a-z0-9]*}}: index) kernel
// CHECK-NOT:     memref.alloca
// CHECK:         gpu.return
//
// The remainder stays behind its check.
// CHECK-LABEL: gpu.func @can_fail_
// CHECK-SAME:    %[[RECORD:[a-z0-9]*]]: memref<32xi64>) kernel
// CHECK-NOT:     arith.remui
// CHECK:         scf.execute_region
// CHECK-COUNT-2:   cf.cond_br
// CHECK:           arith.remui
// CHECK:         memref.atomic_rmw minu %{{.*}}, %[[RECORD]][
// CHECK-NOT:     memref.atomic_rmw
// CHECK-LABEL: func.func @main
// CHECK-NOT:     kin.failure_record
// CHECK:         gpu.launch_func @kin_spirv::@cannot_fail_
// CHECK:         kin.failure_record [#kin.failure<division_by_zero, "integer division by zero", {{[^#]*#?[^#]*}}>] : memref<32xi64, #kin.device<spirv>>
// CHECK:         gpu.launch_func @kin_spirv::@can_fail_
!cell = memref<index, #kin.device<spirv>>
kin.kernel @cannot_fail(%item: !kin.nd_item<1>, %a: memref<index>, %n: index) {
  %local = kin.range local %item[0] : !kin.nd_item<1>
  %rest = arith.remui %n, %local : index
  memref.store %rest, %a[] : memref<index>
  kin.return
}
kin.kernel @can_fail(%item: !kin.nd_item<1>, %a: memref<index>, %n: index) {
  %local = kin.range local %item[0] : !kin.nd_item<1>
  %rest = arith.remui %local, %n : index
  memref.store %rest, %a[] : memref<index>
  kin.return
}
func.func @main(%a: !cell, %n: index) {
  %c8 = arith.constant 8 : index
  kin.launch @cannot_fail range(%c8) local(%c8) args(%a, %n : !cell, index)
  kin.launch @can_fail range(%c8) local(%c8) args(%a, %n : !cell, index)
  return
}

// -----

// The group agrees once, before the loop, which then runs as it was written.
// CHECK-LABEL: gpu.func @checked_before_loop_
// CHECK:         scf.for
// CHECK-NEXT:      memref.store
// CHECK-NEXT:      gpu.barrier
// CHECK-NEXT:    }
kin.kernel @checked_before_loop(%item: !kin.nd_item<1>, %a: memref<index>, %n: index, %d: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.divui %n, %d : index
  scf.for %i = %c0 to %trips step %c1 {
    memref.store %i, %a[] : memref<index>
    kin.barrier %item : !kin.nd_item<1>
  }
  kin.return
}
kin.specialize @checked_before_loop on sm_90 : (memref<index>, index, index)

// -----

// Contiguous arrays of any rank share one kernel, which loads first and never
// divides. So do the levels of a reduction.
// CHECK-LABEL:   gpu.func @map_arith_addf(
// CHECK-NOT:       arith.div
// CHECK-COUNT-8:   memref.load
// CHECK-NOT:       memref.load
// CHECK-COUNT-4:   memref.store
// CHECK-LABEL:   gpu.func @reduce_arith_addf(
// CHECK-NOT:       arith.div{{.*}}%dim
// CHECK-COUNT-5:   gpu.shuffle down
// CHECK-NOT:     gpu.func
// CHECK-LABEL:   func.func @main
// CHECK-COUNT-2:   gpu.launch_func @kin_sm_90::@map_arith_addf
// CHECK-COUNT-2:   gpu.launch_func @kin_sm_90::@reduce_arith_addf
// CHECK:           gpu.memcpy
// CHECK:           gpu.dealloc
!line = memref<5000xf32, #kin.device<sm_90>>
!cube = memref<20x30x40xf32, #kin.device<sm_90>>
func.func @main(%a: !line, %b: !cube, %init: f32) -> f32 {
  kin.map "arith.addf" ins(%a, %a : !line, !line) outs(%a : !line)
  kin.map "arith.addf" ins(%b, %b : !cube, !cube) outs(%b : !cube)
  %sum = kin.reduce "arith.addf" ins(%b : !cube) init(%init : f32)
  return %sum : f32
}

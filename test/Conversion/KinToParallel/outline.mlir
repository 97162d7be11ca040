// RUN: kin-opt %s --split-input-file --kin-to-parallel=hardware=x86_64_v3 \
// RUN:   | FileCheck %s --implicit-check-not='{{kin.map |kin.reduce |scf.parallel|scf.forall}}'

// The callee is inlined into a vector loop, and is then no longer needed.
// CHECK-NOT:   @axpy
// CHECK-LABEL: func.func @map(
// CHECK:         %[[PLAN:.*]] = call @kin_map_begin(
// CHECK:         call @kin_parallel_for(%{{.*}}, %[[PLAN]],
// CHECK-NEXT:    call @kin_map_end(%[[PLAN]])
// CHECK-LABEL: func.func private @map.map(
// CHECK-NOT:     call
// CHECK:         arith.mulf {{.*}} : vector<16xf32>
// CHECK-NEXT:    arith.addf {{.*}} : vector<16xf32>
func.func private @axpy(%a: f32, %x: f32, %y: f32) -> f32 {
  %ax = arith.mulf %a, %x : f32
  %r = arith.addf %ax, %y : f32
  return %r : f32
}
func.func @map(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  kin.map @axpy ins(%a, %x, %y : f32, memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}

// -----

// CHECK-LABEL: func.func @placed(
// CHECK:       func.func private @placed.map({{.*}}#kin.hardware<x86_64_v4>
// CHECK:         arith.negf {{.*}} : vector<16xf64>
// CHECK:       func.func private @placed.map.{{.*}}#kin.hardware<dpu>
// CHECK:         arith.negf {{.*}} : vector<8xf64>
func.func @placed(%x: memref<?xf64>) {
  kin.map "arith.negf" ins(%x : memref<?xf64>) outs(%x : memref<?xf64>) on x86_64_v4
  kin.map "arith.negf" ins(%x : memref<?xf64>) outs(%x : memref<?xf64>) on dpu
  return
}

// -----

// CHECK-LABEL: func.func @forall(
// CHECK:         call @kin_parallel_for(
// CHECK-LABEL: func.func private @forall.parallel(
// CHECK:         llvm.store {{.*}} : vector<8xi64>
func.func @forall(%out: memref<?x?xindex>, %m: index, %n: index) {
  scf.forall (%i, %j) in (%m, %n) {
    %sum = arith.addi %i, %j : index
    memref.store %sum, %out[%i, %j] : memref<?x?xindex>
  }
  return
}

// -----

// CHECK-LABEL: func.func @reduce(
// CHECK:         call @kin_parallel_for(
// CHECK-LABEL: func.func private @reduce.fold(
// CHECK:         arith.addf {{.*}} : vector<32xf64>
func.func @reduce(%x: memref<?x?xf64>, %init: f64) -> f64 {
  %sum = kin.reduce "arith.addf" ins(%x : memref<?x?xf64>) init(%init : f64)
  return %sum : f64
}

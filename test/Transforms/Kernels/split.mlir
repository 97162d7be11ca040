// RUN: kin-opt %s --split-input-file --kin-resolve --kin-split-kernels \
// RUN:   | FileCheck %s --implicit-check-not='{{kin.launch|kin.barrier|nd_item|vector<|kin_parallel_for}}'

!item = !kin.nd_item<1>
kin.kernel @rotate(%item: !item, %x: memref<?xf32>, %scale: memref<f32>) {
  %c1 = arith.constant 1 : index
  %i = kin.id local %item[0] : !item
  %next = arith.addi %i, %c1 : index
  %s = memref.load %scale[] : memref<f32>
  %a = memref.load %x[%next] : memref<?xf32>
  kin.barrier %item : !item
  %b = arith.mulf %a, %s : f32
  memref.store %b, %x[%next] : memref<?xf32>
  kin.return
}
// A varying value crosses the barrier in a context array, and a uniform one as a scalar.
// The index is computed again.
// CHECK-LABEL: func.func @live_values(
// CHECK:         kin_cpu.groups
// CHECK-DAG:       %[[SAVED:.*]] = memref.alloca() {{.*}} : memref<64xf32>
// CHECK-DAG:       %[[SLOT:.*]] = memref.alloca() {{.*}} : memref<f32>
// CHECK:           %[[CONTEXT:.*]] = memref.cast %[[SAVED]]
// CHECK:           scf.for
// CHECK:             kin_cpu.simd
// CHECK-NEXT:        ^bb0(%[[I:.*]]: index):
// CHECK:               memref.store %{{.*}}, %[[CONTEXT]][%[[I]]]
// CHECK:             %[[S:.*]] = memref.load %[[SLOT]][]
// CHECK:             kin_cpu.simd
// CHECK-NEXT:        ^bb0(%[[J:.*]]: index):
// CHECK:               %[[A:.*]] = memref.load %[[CONTEXT]][%[[J]]]
// CHECK:               arith.mulf %[[A]], %[[S]]
// CHECK:               arith.addi %[[J]],
func.func @live_values(%n: index, %x: memref<?xf32>, %scale: memref<f32>) {
  %c64 = arith.constant 64 : index
  kin.launch @rotate range(%n) local(%c64) args(%x, %scale : memref<?xf32>, memref<f32>)
  return
}

// -----

!item = !kin.nd_item<1>
kin.kernel @some(%item: !item, %takes: memref<?xi1>, %x: memref<?xindex>) {
  %i = kin.id global %item[0] : !item
  %taken = memref.load %takes[%i] : memref<?xi1>
  scf.if %taken {
    kin.barrier %item : !item
    memref.store %i, %x[%i] : memref<?xindex>
  }
  kin.return
}
// CHECK-LABEL: func.func @divergent_branch(
// CHECK:         %[[ANY:.*]] = scf.for {{.*}} -> (i1)
// CHECK-NEXT:      memref.load %[[MASK:.*]][%{{.*}}] : memref<?xi1>
// CHECK:         scf.if %[[ANY]]
// CHECK:           kin_cpu.simd
// CHECK:             %[[ACTIVE:.*]] = memref.load %[[MASK]]
// CHECK-NEXT:        scf.if %[[ACTIVE]]
// CHECK:               memref.store {{.*}} : memref<?xindex>
func.func @divergent_branch(%n: index, %takes: memref<?xi1>, %x: memref<?xindex>) {
  %c64 = arith.constant 64 : index
  kin.launch @some range(%n) local(%c64) args(%takes, %x : memref<?xi1>, memref<?xindex>)
  return
}

// -----

!item = !kin.nd_item<1>
kin.kernel @first_few(%item: !item, %few: index, %x: memref<?xindex>) {
  %i = kin.id local %item[0] : !item
  %works = arith.cmpi slt, %i, %few : index
  scf.if %works {
    %is_small = arith.cmpi ne, %i, %few : index
    kin.check assertion %is_small, "no"
    memref.store %i, %x[%i] : memref<?xindex>
  }
  kin.return
}
// The guard becomes the loop's bound, and a failure stores the item's number.
// CHECK-LABEL: func.func @guard(
// CHECK:         kin_cpu.groups {{.*}} may_fail
// CHECK-NEXT:    ^bb0(%{{.*}}: index, %{{.*}}: index, %[[ITEM:.*]]: !llvm.ptr):
// CHECK:           %[[END:.*]] = arith.minui
// CHECK:           kin_cpu.simd from %{{.*}} to(%[[END]])
// CHECK-NOT:         scf.if
// CHECK:           on_failure
// CHECK:             llvm.store %{{.*}}, %[[ITEM]]
func.func @guard(%n: index, %few: index, %x: memref<?xindex>) {
  %c64 = arith.constant 64 : index
  kin.launch @first_few range(%n) local(%c64) args(%few, %x : index, memref<?xindex>)
  return
}

// -----

!item = !kin.nd_item<1>
kin.kernel @first_few(%item: !item, %few: i64, %x: memref<?xindex>) {
  %i = kin.id local %item[0] : !item
  %wide = arith.index_cast %i : index to i64
  %works = arith.cmpi sgt, %few, %wide : i64
  scf.if %works {
    memref.store %i, %x[%i] : memref<?xindex>
  }
  kin.return
}
// CHECK-LABEL: func.func @guard_of_integers(
// CHECK:         kin_cpu.groups
// CHECK:           %[[END:.*]] = arith.minui
// CHECK:           kin_cpu.simd from %{{.*}} to(%[[END]])
// CHECK-NOT:         scf.if
// CHECK:             memref.store
func.func @guard_of_integers(%n: index, %few: i64, %x: memref<?xindex>) {
  %c64 = arith.constant 64 : index
  kin.launch @first_few range(%n) local(%c64) args(%few, %x : i64, memref<?xindex>)
  return
}

// -----

kin.kernel @number(%item: !kin.item<2>, %x: memref<?x?xindex>) {
  %i = kin.id global %item[0] : !kin.item<2>
  %j = kin.id global %item[1] : !kin.item<2>
  memref.store %j, %x[%i, %j] : memref<?x?xindex>
  kin.return
}
// CHECK-LABEL: func.func @no_groups(
// CHECK:         scf.parallel (%[[I:.*]], %[[J:.*]]) =
// CHECK-NEXT:      memref.store %[[J]], %{{.*}}[%[[I]], %[[J]]]
// CHECK:         } {kin_cpu.hardware = #kin.hardware<x86_64_v4>}
func.func @no_groups(%m: index, %n: index, %x: memref<?x?xindex>) {
  kin.launch @number range(%m, %n) args(%x : memref<?x?xindex>) on x86_64_v4
  return
}

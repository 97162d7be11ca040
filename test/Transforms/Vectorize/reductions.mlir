// RUN: kin-opt %s --split-input-file --kin-vectorize | FileCheck %s --implicit-check-not=kin_cpu

// Each lane keeps a total, and the halves meet after the loop.
// CHECK-LABEL: func.func @commutative(
// CHECK:         scf.for {{.*}} -> (vector<32xf64>)
// CHECK:           arith.addf {{.*}} : vector<32xf64>
// CHECK:           scf.yield
// CHECK:         vector.shuffle {{.*}} [0, 1, 2, 3,
// CHECK:         arith.addf {{.*}} : vector<16xf64>
// CHECK:         scf.for {{.*}} -> (f64)
func.func @commutative(%x: memref<?xf64>, %seed: f64, %is_seeded: i1) -> f64 {
  %sum = kin_cpu.reduce commutative %x, %seed if %is_seeded : memref<?xf64> {
  ^bb0(%a: f64, %b: f64):
    %c = arith.addf %a, %b : f64
    kin_cpu.yield %c : f64
  } on_failure {
  ^bb0(%i: index):
  }
  return %sum : f64
}

// -----

// Neighbours meet in each trip.
// CHECK-LABEL: func.func @in_order(
// CHECK:         scf.for {{.*}} step %c32{{.*}} -> (f64)
// CHECK:           %[[EVEN:.*]] = vector.shuffle {{.*}} [0, 2, 4, 6,
// CHECK:           %[[ODD:.*]] = vector.shuffle {{.*}} [1, 3, 5, 7,
// CHECK:           arith.addf %[[EVEN]], %[[ODD]] : vector<16xf64>
func.func @in_order(%x: memref<?xf64>, %seed: f64, %is_seeded: i1) -> f64 {
  %sum = kin_cpu.reduce %x, %seed if %is_seeded : memref<?xf64> {
  ^bb0(%a: f64, %b: f64):
    %c = arith.addf %a, %b : f64
    kin_cpu.yield %c : f64
  } on_failure {
  ^bb0(%i: index):
  }
  return %sum : f64
}

// -----

// CHECK-LABEL: func.func @may_fail(
// CHECK-NOT:     vector<
// CHECK:         scf.for %[[I:[^ ]*]] =
// CHECK-NEXT:      memref.store %[[I]]
// CHECK:           kin.check
func.func @may_fail(%x: memref<?xi1>, %seed: i1, %failed: memref<index>) -> i1 {
  %last = kin_cpu.reduce %x, %seed if %seed : memref<?xi1> {
  ^bb0(%a: i1, %b: i1):
    kin.check assertion %a, "no"
    kin_cpu.yield %b : i1
  } on_failure {
  ^bb0(%i: index):
    memref.store %i, %failed[] : memref<index>
  }
  return %last : i1
}

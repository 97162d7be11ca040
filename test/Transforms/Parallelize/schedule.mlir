// RUN: kin-opt %s --split-input-file --verify-diagnostics \
// RUN:   --kin-assign-hardware=hardware=x86_64_v3 --kin-affine-to-scf --kin-simplify \
// RUN:   --kin-version-loops --kin-schedule-loops=explain | FileCheck %s

// CHECK-LABEL: func.func @scale(
// CHECK:         scf.parallel
// CHECK:           kin_cpu.simd
// CHECK:           lanes = 8 : i64, {{.*}}whole_vectors
// CHECK:           scf.for
// CHECK:           } {kin.settled
// CHECK:         } {kin_cpu.blocks
func.func @scale(%a: memref<?xf64>, %n: index) {
  // expected-remark @below {{the loop is vectorized: 8 lanes on x86_64_v3}}
  // expected-remark @below {{the loop runs on threads when it is large}}
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf64>
    %y = arith.addf %x, %x : f64
    affine.store %y, %a[%i] : memref<?xf64>
  }
  return
}

// -----

// CHECK-LABEL: func.func @sum_in_order(
// CHECK-NOT:     scf.parallel
// CHECK:         %[[TERMS:.*]] = memref.alloca
// CHECK:         kin_cpu.simd
// CHECK:           math.exp
// CHECK:           memref.store {{.*}}, %[[TERMS]]
// CHECK:         scf.for
// CHECK:           memref.load %[[TERMS]]
// CHECK-NEXT:      arith.addf
func.func @sum_in_order(%a: memref<?xf64>, %n: index, %first: f64) -> f64 {
  // expected-remark @below {{for the terms that it then combines in order}}
  // expected-remark @below {{regrouping would change its bits}}
  %sum = affine.for %i = 0 to %n iter_args(%s = %first) -> f64 {
    %x = affine.load %a[%i] : memref<?xf64>
    %e = math.exp %x : f64
    %next = arith.addf %s, %e : f64
    affine.yield %next : f64
  }
  return %sum : f64
}

// -----

// CHECK-LABEL: func.func @late_check(
// CHECK-NOT:     scf.parallel
// CHECK-NOT:     kin_cpu.simd
func.func @late_check(%a: memref<?xi32>, %n: index, %limit: i32) {
  // expected-remark @below {{is not vectorized: a check may fail after a store}}
  // expected-remark @below {{later iterations would have written to an array that outlives it}}
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xi32>
    affine.store %limit, %a[%i] : memref<?xi32>
    %fits = arith.cmpi slt, %x, %limit : i32
    // expected-note @below {{the obstacle is here}}
    // expected-remark @below {{a check for assertion remains in the loop}}
    kin.check assertion %fits, "too large"
  }
  return
}

// -----

// CHECK-LABEL: func.func @histogram(
// CHECK:         %[[COPIES:.*]] = memref.alloc
// CHECK:         scf.parallel (%[[BLOCK:.*]]) =
// CHECK:           arith.addi
// CHECK:           memref.store {{.*}}, %[[COPIES]][%[[BLOCK]],
// CHECK:         memref.dealloc %[[COPIES]]
func.func @histogram(%labels: memref<?xindex>, %counts: memref<16xi32>, %n: index) {
  %one = arith.constant 1 : i32
  // expected-remark @below {{is not vectorized: its iterations share an array}}
  // expected-remark @below {{the loop runs on threads when it is large}}
  affine.for %i = 0 to %n {
    %k = affine.load %labels[%i] : memref<?xindex>
    %old = memref.load %counts[%k] : memref<16xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %counts[%k] : memref<16xi32>
  }
  return
}

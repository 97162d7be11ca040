// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-insert-checks=bounds \
// RUN:   --kin-simplify --kin-version-loops --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @shift(
// CHECK:         memref.extract_aligned_pointer_as_index
// CHECK:         scf.if
// CHECK-NEXT:      scf.for
// CHECK-NOT:         kin.check
// CHECK:           } {kin_cpu.independent}
// CHECK-NEXT:    } else {
// CHECK-COUNT-2:     kin.check out_of_bounds
// CHECK:           } {kin.settled
func.func @shift(%a: memref<?xf32>, %b: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.addi %i, %c1 : index
    %x = memref.load %b[%j] : memref<?xf32>
    memref.store %x, %a[%i] : memref<?xf32>
  }
  return
}

// -----

// What is proven needs no test.
// CHECK-LABEL: func.func @recurrence(
// CHECK-NOT:     scf.if
// CHECK:         } {kin_cpu.dependence = loc("an iteration may read an element that another writes"
func.func @recurrence(%a: memref<64xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c2 to %c64 step %c1 {
    %j = arith.subi %i, %c2 : index
    %x = memref.load %a[%j] : memref<64xf32>
    memref.store %x, %a[%i] : memref<64xf32>
  }
  return
}

// -----

// CHECK-LABEL: func.func @forwarded(
// CHECK:         scf.for {{.*}} iter_args(%[[LEFT:.*]] =
// CHECK-NEXT:      %[[X:.*]] = arith.mulf %[[LEFT]], %[[LEFT]]
// CHECK-NEXT:      memref.store %[[X]]
// CHECK-NEXT:      scf.yield %[[X]]
func.func @forwarded(%a: memref<64xf32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c1 to %c64 step %c1 {
    %j = arith.subi %i, %c1 : index
    %left = memref.load %a[%j] : memref<64xf32>
    %x = arith.mulf %left, %left : f32
    memref.store %x, %a[%i] : memref<64xf32>
  }
  return
}

// -----

// CHECK-LABEL: func.func @flat_rows(
// CHECK:         scf.for
// CHECK:           scf.for
// CHECK-NOT:         kin.check
// CHECK:           } {kin_cpu.independent}
// CHECK-NEXT:    } {kin_cpu.independent}
func.func @flat_rows(%a: memref<?xindex>, %rows: index, %columns: index, %pitch: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %start = arith.muli %i, %pitch : index
      %k = arith.addi %start, %j : index
      memref.store %j, %a[%k] : memref<?xindex>
    }
  }
  return
}

// -----

// CHECK-LABEL: func.func @row_sums(
// CHECK:         } {kin.settled}
// CHECK:         scf.for
// CHECK-NEXT:      %[[FIRST:.*]] = memref.load %arg1
// CHECK-NEXT:      %[[SUM:.*]] = scf.for {{.*}} = %[[FIRST]])
// CHECK-NOT:         memref.store
// CHECK:           }
// CHECK-NEXT:      memref.store %[[SUM]], %arg1
func.func @row_sums(%a: memref<64x64xf32>, %sums: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %c64 step %c1 {
    scf.for %j = %c0 to %c64 step %c1 {
      %x = memref.load %a[%i, %j] : memref<64x64xf32>
      %old = memref.load %sums[%i] : memref<64xf32>
      %new = arith.addf %old, %x : f32
      memref.store %new, %sums[%i] : memref<64xf32>
    }
  }
  return
}

// -----

func.func @collision(%a: memref<64xf32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  // expected-note @below {{use range, or give each iteration elements of its own}}
  scf.parallel (%i) = (%c1) to (%c64) step (%c1) {
    %j = arith.subi %i, %c1 : index
    // expected-note @below {{the other access is here}}
    %x = memref.load %a[%j] : memref<64xf32>
    // expected-error @below {{each stores to an element that a neighbour reads}}
    memref.store %x, %a[%i] : memref<64xf32>
  } {kin.prange = "trusted"}
  return
}

// -----

// CHECK-LABEL: func.func @column_sums(
// CHECK:         scf.for {{.*}} step %c4 {
// CHECK:           scf.if
// CHECK:             scf.for
// CHECK-NEXT:          memref.load %arg1
// CHECK-NOT:           memref.store
// CHECK-COUNT-4:       arith.addf
// CHECK-NEXT:          memref.store
// CHECK-NEXT:        } {kin_cpu.independent}
// CHECK-NEXT:      } else {
// CHECK:             arith.addf
// CHECK-NOT:         arith.addf
// CHECK:           } {kin_cpu.independent}
func.func @column_sums(%a: memref<?x64xf32>, %sums: memref<64xf32>, %rows: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %c64 step %c1 {
      %sum = memref.load %sums[%j] : memref<64xf32>
      %x = memref.load %a[%i, %j] : memref<?x64xf32>
      %more = arith.addf %sum, %x : f32
      memref.store %more, %sums[%j] : memref<64xf32>
    }
  }
  return
}

// -----

// The count times the step is at most the distance, so the test needs no product.
// CHECK-LABEL: func.func @counted_by_a_step(
// CHECK-NOT:     arith.muli
// CHECK:         scf.for
// CHECK-NOT:       kin.check
// CHECK:         return
func.func @counted_by_a_step(%a: memref<?xf32>, %given: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.maxsi %given, %c1 : index
  %size = memref.dim %a, %c0 : memref<?xf32>
  %count = arith.divui %size, %step : index
  scf.for %i = %c0 to %count step %c1 {
    %j = arith.muli %i, %step : index
    memref.store %x, %a[%j] : memref<?xf32>
  }
  return
}

// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-vectorize=explain \
// RUN:   | FileCheck %s --implicit-check-not=kin_cpu

// The last trip is masked, and a uniform value stays a scalar until lanes need it.
// CHECK-LABEL: func.func @scale(
// CHECK-SAME:    %[[A:[^:]*]]: f32, %[[BEGIN:.*]]: index, %[[END:.*]]: index)
// CHECK:         scf.for %[[I:.*]] = %[[BEGIN]] to %[[END]] step %c16
// CHECK:           %[[LEFT:.*]] = arith.subi %[[END]], %[[I]]
// CHECK:           arith.minsi %[[LEFT]], %c16
// CHECK:           llvm.intr.masked.load
// CHECK:           %[[SQUARE:.*]] = arith.mulf %[[A]], %[[A]] : f32
// CHECK:           vector.broadcast %[[SQUARE]]
// CHECK:           arith.mulf {{.*}} : vector<16xf32>
// CHECK-NOT:     scf.for
func.func @scale(%x: memref<?xf32>, %a: f32, %begin: index, %end: index)
    attributes {kin.hardware = #kin.hardware<x86_64_v3>} {
  // expected-remark @below {{the loop is vectorized: 16 lanes on x86_64_v3}}
  kin_cpu.simd from %begin to(%end) {
  ^bb0(%i: index):
    %v = memref.load %x[%i] : memref<?xf32>
    %square = arith.mulf %a, %a : f32
    %r = arith.mulf %v, %square : f32
    memref.store %r, %x[%i] : memref<?xf32>
  } on_failure {
  ^bb0(%i: index):
  }
  return
}

// -----

// CHECK-LABEL: func.func @divergent_branch(
// CHECK:         %[[TAKEN:.*]] = arith.cmpf olt, {{.*}} : vector<4xf32>
// CHECK:         %[[NEGATED:.*]] = arith.negf {{.*}} : vector<4xf32>
// CHECK:         arith.select %[[TAKEN]], %[[NEGATED]],
func.func @divergent_branch(%x: memref<?xf32>, %limit: f32, %begin: index, %end: index) {
  // expected-remark @below {{the loop is vectorized: 4 lanes}}
  kin_cpu.simd from %begin to(%end) {
  ^bb0(%i: index):
    %v = memref.load %x[%i] : memref<?xf32>
    %is_low = arith.cmpf olt, %v, %limit : f32
    %r = scf.if %is_low -> f32 {
      %negated = arith.negf %v : f32
      scf.yield %negated : f32
    } else {
      scf.yield %v : f32
    }
    memref.store %r, %x[%i] : memref<?xf32>
  } on_failure {
  ^bb0(%i: index):
  } {expected_trips = 3}
  return
}

// -----

// A check is raised after the vector, with the position of the lowest lane that failed.
// CHECK-LABEL: func.func @lowest_failure(
// CHECK-SAME:    %[[FAILED:[a-z0-9]*]]: memref<index>
// CHECK:         scf.for %[[I:.*]] =
// CHECK:           vector.reduction <minsi>
// CHECK:           scf.if
// CHECK-NEXT:        %[[POSITION:.*]] = arith.addi %[[I]],
// CHECK-NEXT:        memref.store %[[POSITION]], %[[FAILED]][]
// CHECK:             kin.check assertion
func.func @lowest_failure(%failed: memref<index>, %x: memref<?xi1>, %begin: index, %end: index) {
  // expected-remark @below {{the loop is vectorized}}
  kin_cpu.simd from %begin to(%end) {
  ^bb0(%i: index):
    %holds = memref.load %x[%i] : memref<?xi1>
    kin.check assertion %holds, "no"
  } on_failure {
  ^bb0(%i: index):
    memref.store %i, %failed[] : memref<index>
  }
  return
}

// -----

func.func private @external(index)
// CHECK-LABEL: func.func @obstacle(
// CHECK:         scf.for %[[I:.*]] = %{{.*}} step %c1
// CHECK-NEXT:      memref.store %[[I]]
// CHECK-NEXT:      call @external(%[[I]])
func.func @obstacle(%failed: memref<index>, %begin: index, %end: index) {
  // expected-remark @below {{the loop is not vectorized: the call of @external cannot be inlined}}
  kin_cpu.simd from %begin to(%end) {
  ^bb0(%i: index):
    // expected-note @below {{the obstacle is here}}
    func.call @external(%i) : (index) -> ()
  } on_failure {
  ^bb0(%i: index):
    memref.store %i, %failed[] : memref<index>
  }
  return
}

// -----

// Rows of 2 would leave most lanes idle.
// CHECK-LABEL: func.func @short_rows(
// CHECK:         scf.for %{{.*}} to %c16{{.*}} step %c16
// CHECK-NOT:       scf.for
// CHECK:           math.sin {{.*}} : vector<16xf32>
func.func @short_rows(%x: memref<?x?xf32>) attributes {kin.hardware = #kin.hardware<x86_64_v4>} {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  // expected-remark @below {{the loop across rows is vectorized: 16 lanes}}
  kin_cpu.simd from %c0 to(%c8, %c2) {
  ^bb0(%i: index, %j: index):
    %v = memref.load %x[%i, %j] : memref<?x?xf32>
    %r = math.sin %v : f32
    memref.store %r, %x[%i, %j] : memref<?x?xf32>
  } on_failure {
  ^bb0(%i: index, %j: index):
  }
  return
}

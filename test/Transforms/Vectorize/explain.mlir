// RUN: kin-opt %s --split-input-file --verify-diagnostics --kin-insert-checks \
// RUN:   --kin-outline-parallel=explain -o /dev/null

// Unstructured control flow is raised, so it is no obstacle.
func.func private @halve_until_odd(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^test(%x : i32)
^test(%n: i32):
  %odd = arith.trunci %n : i32 to i1
  %half = arith.shrui %n, %one : i32
  cf.cond_br %odd, ^done, ^test(%half : i32)
^done:
  return %n : i32
}
func.func @branches(%x: memref<?xi32>) {
  // expected-remark @below {{the loop is vectorized: 16 lanes on cpu}}
  kin.map @halve_until_odd ins(%x : memref<?xi32>) outs(%x : memref<?xi32>)
  return
}

// -----

func.func @row_view(%x: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{the loop is vectorized}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %row = memref.subview %x[%i, 0] [1, 2] [1, 1] : memref<?x?xf32> to memref<2xf32, strided<[1], offset: ?>>
    %v = memref.load %row[%c0] : memref<2xf32, strided<[1], offset: ?>>
    memref.store %v, %row[%c1] : memref<2xf32, strided<[1], offset: ?>>
  }
  return
}

// -----

func.func private @external(f32) -> f32
func.func private @wrapper(%x: f32) -> f32 {
  // expected-note @below {{the obstacle is here}}
  %r = func.call @external(%x) : (f32) -> f32
  return %r : f32
}
func.func @call(%x: memref<?xf32>) {
  // expected-remark @below {{the loop is not vectorized: the call of @external cannot be inlined}}
  kin.map @wrapper ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}

// -----

func.func @atomic(%total: memref<i32>, %x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{it does little besides atomics, which happen one element at a time}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    // expected-note @below {{the obstacle is here}}
    %old = memref.atomic_rmw addi %x, %total[] : (i32, memref<i32>) -> i32
  }
  return
}

// -----

func.func @wide(%x: memref<?xi128>, %init: i128) -> i128 {
  // expected-remark @below {{lanes cannot hold different values of type i128}}
  kin.map "arith.addi" ins(%x, %x : memref<?xi128>, memref<?xi128>) outs(%x : memref<?xi128>)
  // expected-remark @below {{the reduction is not vectorized: its elements do not fit vector lanes}}
  %r = kin.reduce "arith.addi" ins(%x : memref<?xi128>) init(%init : i128)
  return %r : i128
}

// -----

func.func @row_sums(%x: memref<?x?xi32>, %sums: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  // expected-remark @below {{this loop's accesses are far apart}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    // expected-note @below {{the obstacle is here}}
    %sum = scf.for %j = %c0 to %n step %c1 iter_args(%total = %zero) -> i32 {
      %v = memref.load %x[%i, %j] : memref<?x?xi32>
      %next = arith.addi %total, %v : i32
      scf.yield %next : i32
    }
    memref.store %sum, %sums[%i] : memref<?xi32>
  }
  return
}

// -----

func.func @failing_combiner(%x: memref<?xi32>, %init: i32) -> i32 {
  // expected-remark @below {{the reduction is not vectorized: its callee can fail}}
  %r = kin.reduce "arith.divui" ins(%x : memref<?xi32>) init(%init : i32)
  return %r : i32
}

// -----

func.func @captures_tensor(%x: tensor<?xf32>, %y: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @below {{cannot lower 'scf.parallel': 'tensor<?xf32>' must be bufferized first}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = tensor.extract %x[%i] : tensor<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  }
  return
}

// -----

func.func @reduction_uses_iteration(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%c0) -> index {
    // expected-error @below {{it cannot use this value from one of them}}
    %square = arith.muli %i, %i : index
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %square : index
      scf.reduce.return %sum : index
    }
  }
  return %r : index
}

// The lowest failing index is reported, whichever thread or lane meets it.
// RUN: not kin-run %s --entry=map --threads=1 2>&1 | FileCheck %s --check-prefix=MAP
// RUN: not kin-run %s --entry=map --threads=2 2>&1 | FileCheck %s --check-prefix=MAP
// RUN: not kin-run %s --entry=map --threads=64 --hardware=cpu 2>&1 | FileCheck %s --check-prefix=MAP
// RUN: not kin-run %s --entry=later_check 2>&1 | FileCheck %s --check-prefix=LATER
// RUN: not kin-run %s --entry=endless --input=0 2>&1 | FileCheck %s --check-prefix=ENDLESS
// RUN: not kin-run %s --entry=uniform_load --check --input='[1]' --input=900000000000 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNIFORM
// RUN: not kin-run %s --entry=through_call --threads=4 2>&1 | FileCheck %s --check-prefix=CALL
// RUN: not kin-run %s --entry=reduce --input='[100, 5, 0, 2]' 2>&1 | FileCheck %s --check-prefix=REDUCE

func.func @map() {
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : i32
  %row = arith.constant 700 : index
  %later_row = arith.constant 900 : index
  %column = arith.constant 5 : index
  %c0 = arith.constant 0 : index
  %x = memref.alloc() : memref<1000x1000xi32>
  %t = memref.transpose %x (i, j) -> (j, i) : memref<1000x1000xi32> to memref<1000x1000xi32, strided<[1, 1000]>>
  linalg.fill ins(%one : i32) outs(%x : memref<1000x1000xi32>)
  memref.store %zero, %t[%row, %column] : memref<1000x1000xi32, strided<[1, 1000]>>
  memref.store %zero, %t[%later_row, %c0] : memref<1000x1000xi32, strided<[1, 1000]>>
  // MAP: failures.mlir:[[@LINE+1]]:3: error: integer division by zero (at index 700005)
  kin.map "arith.divsi" ins(%one, %t : i32, memref<1000x1000xi32, strided<[1, 1000]>>)
      outs(%t : memref<1000x1000xi32, strided<[1, 1000]>>)
  return
}

// In one vector, a lower lane fails a later check. The index is the loop's own.
func.func @later_check() {
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c11 = arith.constant 11 : index
  %c12 = arith.constant 12 : index
  %c99 = arith.constant 99 : index
  scf.parallel (%i) = (%c10) to (%c99) step (%c1) {
    %first = arith.cmpi ne, %i, %c12 : index
    cf.assert %first, "first"
    %second = arith.cmpi ne, %i, %c11 : index
    // LATER: failures.mlir:[[@LINE+1]]:5: error: second saw 11 (at index 11)
    kin.check range %second, "second saw {0}"(%i : index)
  }
  return
}

// A lane that has failed does not go on to a loop that would never end.
func.func @endless(%step: index) -> memref<40xindex> {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %out = memref.alloc() : memref<40xindex>
  scf.forall (%i) in (40) {
    // ENDLESS: failures.mlir:[[@LINE+1]]:{{[0-9]+}}: error: a loop's step must be positive, not 0 (at index 0)
    %r = scf.for %j = %c0 to %c9 step %step iter_args(%total = %i) -> index {
      %next = arith.addi %total, %j : index
      memref.store %next, %out[%i] : memref<40xindex>
      scf.yield %next : index
    }
  }
  return %out : memref<40xindex>
}

func.func @uniform_load(%x: memref<?xf32>, %k: index) -> memref<40xf32> {
  %out = memref.alloc() : memref<40xf32>
  scf.forall (%i) in (40) {
    // UNIFORM: failures.mlir:[[@LINE+1]]:{{[0-9]+}}: error: index 900000000000 is out of bounds for dimension 0 of size 1 (at index 0)
    %v = memref.load %x[%k] : memref<?xf32>
    memref.store %v, %out[%i] : memref<40xf32>
  }
  return %out : memref<40xf32>
}

// The outer region's index is the one that the caller can use.
func.func private @inner(%i: index) {
  %limit = arith.constant 600 : index
  scf.forall (%j) in (100) {
    %sum = arith.addi %i, %j : index
    %holds = arith.cmpi slt, %sum, %limit : index
    // CALL: failures.mlir:[[@LINE+1]]:5: error: too far (at index 501)
    cf.assert %holds, "too far"
  }
  return
}
func.func @through_call() {
  scf.forall (%i) in (1000) {
    func.call @inner(%i) : (index) -> ()
  }
  return
}

func.func @reduce(%x: memref<?xi32>) -> i32 {
  %init = arith.constant 1000 : i32
  // REDUCE: failures.mlir:[[@LINE+1]]:{{[0-9]+}}: error: integer division by zero (at index 2)
  %r = kin.reduce "arith.divui" ins(%x : memref<?xi32>) init(%init : i32)
  return %r : i32
}

// A check that fails is an error at its op, and no result is printed.

// RUN: not kin-run %s --entry=divide --input=1 --input=0 2> %t | count 0
// RUN: FileCheck %s --input-file=%t --check-prefix=SERIAL
// RUN: not kin-run %s --entry=divide_all --input='[1, 2, 0, 3, 0]' 2>&1 | FileCheck %s --check-prefix=PARALLEL
// SERIAL:   run-time-errors.mlir:[[@LINE+3]]:15: error: {{.*}}division by zero{{$}}
// PARALLEL: run-time-errors.mlir:[[@LINE+2]]:15: error: {{.*}}division by zero (at index 2){{$}}
func.func @divide(%a: i32, %b: i32) -> i32 {
  %quotient = arith.divsi %a, %b : i32
  return %quotient : i32
}

func.func @divide_all(%a: memref<?xi32>) -> memref<?xi32> {
  %c6 = arith.constant 6 : i32
  kin.map @divide ins(%c6, %a : i32, memref<?xi32>) outs(%a : memref<?xi32>)
  return %a : memref<?xi32>
}

// RUN: not kin-run %s --entry=load --input='[1, 2]' --input=2 --check 2>&1 | FileCheck %s --check-prefix=BOUNDS
// BOUNDS: run-time-errors.mlir:[[@LINE+2]]:14: error: {{.*}}out of bounds
func.func @load(%a: memref<?xi32>, %i: index) -> i32 {
  %element = memref.load %a[%i] : memref<?xi32>
  return %element : i32
}

// A check with no location is reported at the entry.
// RUN: not kin-run %s --entry=unlocated --input=false 2>&1 | FileCheck %s --check-prefix=UNLOCATED
// UNLOCATED: run-time-errors.mlir:[[@LINE+1]]:1: error: it is false
func.func @unlocated(%holds: i1) {
  cf.assert %holds, "it is false" loc(unknown)
  return
}

// Each run gets the same inputs, and the timings stay out of the results.

// RUN: kin-run %s --input=10 --repeat=4 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --input-file=%t --match-full-lines --check-prefix=TIMES
// CHECK:      11
// CHECK-NEXT: 4
// TIMES:      compile: {{[0-9.]+}} ms
// TIMES-NEXT: first run: {{[0-9.]+}} ms
// TIMES-NEXT: 3 later runs: min {{[0-9.]+}} ms, median {{[0-9.]+}} ms, max {{[0-9.]+}} ms

// RUN: kin-run %s --input=10 2>&1 | count 2

memref.global "private" @runs : memref<i32> = dense<0>

func.func private @increment(%cell: memref<i32>) {
  %c1 = arith.constant 1 : i32
  %old = memref.load %cell[] : memref<i32>
  %new = arith.addi %old, %c1 : i32
  memref.store %new, %cell[] : memref<i32>
  return
}

func.func @main(%a: memref<i32>) -> (memref<i32>, memref<i32>) {
  %runs = memref.get_global @runs : memref<i32>
  func.call @increment(%a) : (memref<i32>) -> ()
  func.call @increment(%runs) : (memref<i32>) -> ()
  return %a, %runs : memref<i32>, memref<i32>
}

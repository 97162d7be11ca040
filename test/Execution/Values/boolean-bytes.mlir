// Any byte but 0 is true, in scalar code and on vector lanes.

// RUN: kin-run %s --input='[0, 1, 2, -2, -1]' | FileCheck %s

// CHECK:      [false, true, true, true, true]
// CHECK-NEXT: [0, 1, 1, 1, 1]
// CHECK-NEXT: [0, 1, 1, 1, 1]
// CHECK-NEXT: 1
func.func @main(%bytes: memref<5xi8>)
    -> (memref<5xi1>, memref<5xi32>, memref<5xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %flags = memref.view %bytes[%c0][] : memref<5xi8> to memref<5xi1>

  %serial = memref.alloc() : memref<5xi32>
  scf.for %i = %c0 to %c5 step %c1 {
    %flag = memref.load %flags[%i] : memref<5xi1>
    %number = arith.extui %flag : i1 to i32
    memref.store %number, %serial[%i] : memref<5xi32>
  }

  %mapped = memref.alloc() : memref<5xi32>
  kin.map "arith.extui" ins(%flags : memref<5xi1>) outs(%mapped : memref<5xi32>)

  %two = memref.load %flags[%c2] : memref<5xi1>
  %one = arith.extui %two : i1 to i32
  return %flags, %serial, %mapped, %one
      : memref<5xi1>, memref<5xi32>, memref<5xi32>, i32
}

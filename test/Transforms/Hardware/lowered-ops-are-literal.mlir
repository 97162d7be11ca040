// RUN: kin-run %s --hardware=dpu | FileCheck %s --match-full-lines
// RUN: kin-opt %s --kin-to-loops=hardware=dpu | kin-run - --hardware=dpu --libraries=%s \
// RUN:   | FileCheck %s --match-full-lines

// The DPU subtracts, but the adds that lowering creates still add.
kin.intrinsic "arith.addi" on dpu (%a: i64, %b: i64) -> i64 {
  %r = arith.subi %a, %b : i64
  kin.return %r : i64
}

// CHECK:      [7, 7, 7]
// CHECK-NEXT: 147
func.func @main() -> (memref<3xi64>, i64) {
  %c0 = arith.constant 0 : i64
  %c3 = arith.constant 3 : i64
  %c10 = arith.constant 10 : i64
  %x = memref.alloc() : memref<3xi64>
  kin.map "arith.addi" ins(%c10, %c3 : i64, i64) outs(%x : memref<3xi64>)
  %dot = memref.alloca() : memref<i64>
  memref.store %c0, %dot[] : memref<i64>
  linalg.dot ins(%x, %x : memref<3xi64>, memref<3xi64>) outs(%dot : memref<i64>)
  %r = memref.load %dot[] : memref<i64>
  return %x, %r : memref<3xi64>, i64
}

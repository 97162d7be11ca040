// LLVM pads a vector's rows and packs its bits. The text shows neither.

// RUN: kin-run %s --entry=padded --input='[[1, 2, 3], [4, 5, 6]]' --input=7 \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=PADDED
// PADDED{LITERAL}: [[2, 4, 6], [8, 10, 12]]
// PADDED-NEXT:     14
func.func @padded(%a: vector<2x3xf32>, %b: vector<i16>) -> (vector<2x3xf32>, vector<i16>) {
  %x = arith.addf %a, %a : vector<2x3xf32>
  %y = arith.addi %b, %b : vector<i16>
  return %x, %y : vector<2x3xf32>, vector<i16>
}

// RUN: kin-run %s --entry=packed --input='[true, false, true]' --input='[1, 2, -3]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=PACKED
// PACKED:      [2, 2, -6]
// PACKED-NEXT: [false, true, false]
func.func @packed(%mask: vector<3xi1>, %a: vector<3xi5>) -> (vector<3xi5>, vector<3xi1>) {
  %twice = arith.addi %a, %a : vector<3xi5>
  %chosen = arith.select %mask, %twice, %a : vector<3xi1>, vector<3xi5>
  %same = arith.cmpi eq, %chosen, %a : vector<3xi5>
  return %chosen, %same : vector<3xi5>, vector<3xi1>
}

// RUN: kin-run %s --entry=elements --input='[[1, 2, 3], [4, 5, 6]]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=ELEMENTS
// ELEMENTS{LITERAL}: [[4, 5, 6], [4, 5, 6]]
func.func @elements(%a: memref<?xvector<3xi32>>) -> memref<?xvector<3xi32>> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %second = memref.load %a[%c1] : memref<?xvector<3xi32>>
  memref.store %second, %a[%c0] : memref<?xvector<3xi32>>
  return %a : memref<?xvector<3xi32>>
}

// Which registers carry this vector depends on the CPU.
// RUN: kin-run %s --entry=wide --input='[1, 2, 3, 4, 5, 6, 7, 8]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=WIDE
// RUN: kin-run %s --entry=wide --input='[1, 2, 3, 4, 5, 6, 7, 8]' --hardware=cpu \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=WIDE
// WIDE: [1, 4, 9, 16, 25, 36, 49, 64]
func.func @wide(%a: vector<8xf64>) -> vector<8xf64> attributes {no_inline} {
  %square = arith.mulf %a, %a : vector<8xf64>
  return %square : vector<8xf64>
}

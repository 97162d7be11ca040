// What LLVM's default pipeline would refuse, or get wrong.

// The bits 001, 010, ... 111, 000 from the lowest up are 0x1f58d1.
// RUN: kin-run %s --entry=regroup | FileCheck %s --check-prefix=BITS --match-full-lines
// RUN: kin-run %s --entry=to_bytes --input='[1, 2, 3, 4, 5, 6, 7, 0]' \
// RUN:   | FileCheck %s --check-prefix=BITS --match-full-lines
// BITS: [-47, 88, 31]
func.func @to_bytes(%x: vector<8xi32>) -> vector<3xi8> {
  %narrow = arith.trunci %x : vector<8xi32> to vector<8xi3>
  %bytes = vector.bitcast %narrow : vector<8xi3> to vector<3xi8>
  return %bytes : vector<3xi8>
}

func.func @regroup() -> vector<3xi8> {
  %x = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 0]> : vector<8xi32>
  %bytes = func.call @to_bytes(%x) : (vector<8xi32>) -> vector<3xi8>
  return %bytes : vector<3xi8>
}

// RUN: kin-run %s --entry=small_floats --input=2.9 | FileCheck %s --check-prefix=SMALL --match-full-lines
// SMALL:      3
// SMALL-NEXT: 2
func.func @small_floats(%x: f32) -> (f32, f32) {
  %four_bits = arith.truncf %x : f32 to f4E2M1FN
  %exponent = arith.truncf %x : f32 to f8E8M0FNU
  %a = arith.extf %four_bits : f4E2M1FN to f32
  %b = arith.extf %exponent : f8E8M0FNU to f32
  return %a, %b : f32, f32
}

// RUN: kin-run %s --entry=transpose --input='[1, 2, 3, 4, 5, 6]' \
// RUN:   | FileCheck %s --check-prefix=MATRIX --match-full-lines
// MATRIX: [1, 3, 5, 2, 4, 6]
func.func @transpose(%x: vector<6xf64>) -> vector<6xf64> {
  %y = llvm.intr.matrix.transpose %x {rows = 2 : i32, columns = 3 : i32} : vector<6xf64> into vector<6xf64>
  return %y : vector<6xf64>
}

// Numbers pass through an entry, and print as they are read.

// RUN: kin-run %s --entry=booleans --input=true --input=False --input=1 \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=BOOL
// BOOL:      true
// BOOL-NEXT: false
// BOOL-NEXT: true
func.func @booleans(%a: i1, %b: i1, %c: i1) -> (i1, i1, i1) {
  return %a, %b, %c : i1, i1, i1
}

// A signless integer takes both ranges, and prints as signed.
// RUN: kin-run %s --entry=integers --input=255 --input -128 --input=255 --input=' +63 ' \
// RUN:   --input=-9223372036854775808 --input=18446744073709551615 \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=INT
// INT:      -1
// INT-NEXT: -128
// INT-NEXT: 255
// INT-NEXT: 63
// INT-NEXT: -9223372036854775808
// INT-NEXT: 18446744073709551615
func.func @integers(%a: i8, %b: si8, %c: ui8, %d: i7, %e: index, %f: ui64)
    -> (i8, si8, ui8, i7, index, ui64) {
  return %a, %b, %c, %d, %e, %f : i8, si8, ui8, i7, index, ui64
}

// RUN: kin-run %s --entry=wide --input=-4194304 --input=18446744073709551616 \
// RUN:   --input=-340282366920938463463374607431768211456 \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=WIDE
// WIDE:      -8388608
// WIDE-NEXT: 36893488147419103232
// WIDE-NEXT: -680564733841876926926749214863536422912
func.func @wide(%a: i24, %b: i128, %c: i200) -> (i24, i128, i200) {
  %x = arith.addi %a, %a : i24
  %y = arith.addi %b, %b : i128
  %z = arith.addi %c, %c : i200
  return %x, %y, %z : i24, i128, i200
}

// RUN: kin-run %s --entry=floats --input=0.1 --input=0.1 --input=0.1 --input=0.1 \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=FLOAT
// FLOAT-COUNT-4: 0.1
// FLOAT-NEXT:    0.10000000149011612
func.func @floats(%a: f16, %b: bf16, %c: f32, %d: f64) -> (f16, bf16, f32, f64, f64) {
  %exact = arith.extf %c : f32 to f64
  return %a, %b, %c, %d, %exact : f16, bf16, f32, f64, f64
}

// RUN: kin-run %s --entry=notation \
// RUN:   --input='[314159, 100000, .5, 2., 1e-3, 1E-5, 1e15, 1e16, 1e+20, -0, inf, -Infinity, NaN, 1e-999]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=NOTATION
// NOTATION: [314159, 100000, 0.5, 2, 0.001, 1e-05, 1000000000000000, 1e+16, 1e+20, -0, inf, -inf, nan, 0]
func.func @notation(%a: memref<?xf64>) -> memref<?xf64> {
  return %a : memref<?xf64>
}

// RUN: kin-run %s --entry=complex --input=1+2j \
// RUN:   --input='[3, -2.5j, (1 - 1e-3j), 1e+3+1e+2J, -0-0j, nan+infj]' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=COMPLEX
// COMPLEX:      -3+4j
// COMPLEX-NEXT: [3+0j, 0-2.5j, 1-0.001j, 1000+100j, -0-0j, nan+infj]
func.func @complex(%z: complex<f32>, %a: memref<?xcomplex<f64>>)
    -> (complex<f32>, memref<?xcomplex<f64>>) {
  %square = complex.mul %z, %z : complex<f32>
  return %square, %a : complex<f32>, memref<?xcomplex<f64>>
}

// RUN: kin-run %s --entry=nothing | count 0
func.func @nothing() {
  return
}

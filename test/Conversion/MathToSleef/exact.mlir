// The ops whose results are exact, where Kin expands them.

// RUN: kin-run %s --entry=integer_power \
// RUN:   --input='[3, -2, 0, 2, 1, -1, -1, -5, 3]' \
// RUN:   --input='[4, 5, 0, -1, -7, -7, -8, -1, 2147483647]' \
// RUN:   | FileCheck %s --check-prefix=IPOWI
// IPOWI: [81, -32, 1, 0, 1, -1, 1, 0, -1431655765]
func.func @integer_power(%xs: memref<9xi32>, %ns: memref<9xi32>) -> memref<9xi32> {
  %zero = arith.constant 0 : index
  %x = vector.load %xs[%zero] : memref<9xi32>, vector<9xi32>
  %n = vector.load %ns[%zero] : memref<9xi32>, vector<9xi32>
  %power = math.ipowi %x, %n : vector<9xi32>
  vector.store %power, %xs[%zero] : memref<9xi32>, vector<9xi32>
  return %xs : memref<9xi32>
}

// As an f64, this exponent is even.
// RUN: kin-run %s --entry=odd_exponent --input=-1 --input=9007199254740993 \
// RUN:   | FileCheck %s --check-prefix=FPOWI
// FPOWI: {{^-1$}}
// This one loses 127, which is worth 200 ULP of the result.
// RUN: kin-run %s --entry=odd_exponent --input=-1.0000000000000002 --input=1152921504606847103 \
// RUN:   | FileCheck %s --check-prefix=LOW-BITS
// LOW-BITS: {{^-1.511427665004103[0-9]?e\+111$}}
func.func @odd_exponent(%x: f64, %n: index) -> f64 {
  %power = math.fpowi %x, %n : f64, index
  return %power : f64
}

// Each class is a digit: NaN, infinite, finite, normal.
// RUN: kin-run %s --entry=classify \
// RUN:   --input='[nan, -inf, -0.0, 6.1e-5, -6.104e-5, 65504]' \
// RUN:   | FileCheck %s --check-prefix=CLASS
// CLASS: [1000, 100, 10, 10, 11, 11]
func.func @classify(%xs: memref<6xf16>) -> memref<6xi32> {
  %classes = memref.alloc() : memref<6xi32>
  kin.map @class_of ins(%xs : memref<6xf16>) outs(%classes : memref<6xi32>)
  return %classes : memref<6xi32>
}

func.func private @append_digit(%number: i32, %digit: i1) -> i32 {
  %ten = arith.constant 10 : i32
  %shifted = arith.muli %number, %ten : i32
  %wide = arith.extui %digit : i1 to i32
  %sum = arith.addi %shifted, %wide : i32
  return %sum : i32
}

func.func private @class_of(%x: f16) -> i32 {
  %nan = math.isnan %x : f16
  %infinite = math.isinf %x : f16
  %finite = math.isfinite %x : f16
  %normal = math.isnormal %x : f16
  %0 = arith.extui %nan : i1 to i32
  %1 = call @append_digit(%0, %infinite) : (i32, i1) -> i32
  %2 = call @append_digit(%1, %finite) : (i32, i1) -> i32
  %3 = call @append_digit(%2, %normal) : (i32, i1) -> i32
  return %3 : i32
}

// RUN: kin-run %s --entry=clamp --input='[-5, 0.5, 5, nan]' \
// RUN:   | FileCheck %s --check-prefix=CLAMP
// CLAMP: [-1, 0.5, 2, nan]
func.func @clamp(%xs: memref<4xf32>) -> memref<4xf32> {
  %zero = arith.constant 0 : index
  %low = arith.constant dense<-1.0> : vector<4xf32>
  %high = arith.constant dense<2.0> : vector<4xf32>
  %x = vector.load %xs[%zero] : memref<4xf32>, vector<4xf32>
  %clamped = math.clampf %x to [%low, %high] : vector<4xf32>
  vector.store %clamped, %xs[%zero] : memref<4xf32>, vector<4xf32>
  return %xs : memref<4xf32>
}

// RUN: kin-run %s --entry=sincos --input=-0.0 | FileCheck %s --check-prefix=SINCOS
// SINCOS:      {{^-0$}}
// SINCOS-NEXT: {{^1$}}
func.func @sincos(%x: f64) -> (f64, f64) {
  %sin, %cos = math.sincos %x : f64
  return %sin, %cos : f64, f64
}

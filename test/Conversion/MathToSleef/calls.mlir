// RUN: kin-opt %s --kin-math-to-sleef | FileCheck %s

// CHECK-LABEL: func.func @without_fma(
// CHECK:         llvm.call @Sleef_cinz_sind1_u10purec(
// CHECK-COUNT-2: llvm.call @Sleef_cinz_sinf4_u10sse4(
func.func @without_fma(%x: f64, %v: vector<8xf32>) -> (f64, vector<8xf32>)
    attributes {kin.hardware = #kin.hardware<x86_64_v2>} {
  %0 = math.sin %x : f64
  %1 = math.sin %v : vector<8xf32>
  return %0, %1 : f64, vector<8xf32>
}

// CHECK-LABEL: func.func @avx2(
// CHECK:         llvm.call @Sleef_finz_sinf1_u10purecfma(
// CHECK-COUNT-2: llvm.call @Sleef_finz_sind4_u10avx2(
func.func @avx2(%x: f32, %v: vector<8xf64>) -> (f32, vector<8xf64>)
    attributes {kin.hardware = #kin.hardware<x86_64_v3>} {
  %0 = math.sin %x : f32
  %1 = math.sin %v : vector<8xf64>
  return %0, %1 : f32, vector<8xf64>
}

// CHECK-LABEL: func.func @neon(
// CHECK:         llvm.call @Sleef_finz_sind1_u10purecfma(
// CHECK:         llvm.call @Sleef_finz_sinf4_u10advsimd(
func.func @neon(%x: f64, %v: vector<4xf32>) -> (f64, vector<4xf32>)
    attributes {kin.hardware = #kin.hardware<aarch64>} {
  %0 = math.sin %x : f64
  %1 = math.sin %v : vector<4xf32>
  return %0, %1 : f64, vector<4xf32>
}

// CHECK-LABEL: func.func @rest_takes_narrowest_register(
// CHECK-COUNT-2: llvm.call @Sleef_finz_sind8_u10avx512f(
// CHECK:         %[[REST:.*]] = vector.shuffle {{.*}} [16, 17, 18, 18]
// CHECK:         llvm.call @Sleef_finz_sind4_u10avx2(%[[REST]])
func.func @rest_takes_narrowest_register(%v: vector<19xf64>) -> vector<19xf64>
    attributes {kin.hardware = #kin.hardware<x86_64_v4>} {
  %0 = math.sin %v : vector<19xf64>
  return %0 : vector<19xf64>
}

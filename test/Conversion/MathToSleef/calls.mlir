// RUN: kin-opt %s --kin-math-to-sleef --split-input-file | FileCheck %s

// CHECK-LABEL: func.func @without_fma(
// CHECK-COUNT-2: llvm.call @Sleef_cinz_log2f4_u10sse4(
func.func @without_fma(%v: vector<8xf32>) -> vector<8xf32>
    attributes {kin.hardware = #kin.hardware<x86_64_v2>} {
  %0 = math.log2 %v : vector<8xf32>
  return %0 : vector<8xf32>
}

// CHECK-LABEL: func.func @avx2(
// CHECK-COUNT-2: llvm.call @Sleef_finz_log2d4_u10avx2(
func.func @avx2(%v: vector<8xf64>) -> vector<8xf64>
    attributes {kin.hardware = #kin.hardware<x86_64_v3>} {
  %0 = math.log2 %v : vector<8xf64>
  return %0 : vector<8xf64>
}

// CHECK-LABEL: func.func @neon(
// CHECK:         llvm.call @Sleef_finz_log2d2_u10advsimd(
// CHECK-COUNT-2: llvm.call @Sleef_finz_log2f4_u10advsimd(
func.func @neon(%x: f64, %v: vector<8xf32>) -> (f64, vector<8xf32>)
    attributes {kin.hardware = #kin.hardware<aarch64>} {
  %0 = math.log2 %x : f64
  %1 = math.log2 %v : vector<8xf32>
  return %0, %1 : f64, vector<8xf32>
}

// -----

module attributes {kin.hardware = #kin.hardware<x86_64_v4>} {
  // CHECK-LABEL: func.func @scalar_is_one_lane(
  // CHECK-SAME:    %[[X:.*]]: f64
  // CHECK:         %[[SPLAT:.*]] = vector.broadcast %[[X]]
  // CHECK:         %[[LANES:.*]] = llvm.call @Sleef_finz_log2d2_u10avx2128(%[[SPLAT]])
  // CHECK:         %[[LOG:.*]] = vector.extract %[[LANES]][0]
  // CHECK:         return %[[LOG]]
  func.func @scalar_is_one_lane(%x: f64) -> f64 {
    %0 = math.log2 %x : f64
    return %0 : f64
  }

  // CHECK-LABEL: func.func @rest_takes_narrowest_register(
  // CHECK-COUNT-2: llvm.call @Sleef_finz_log2d8_u10avx512f(
  // CHECK:         %[[REST:.*]] = vector.shuffle {{.*}} [16, 17, 18, 18]
  // CHECK:         llvm.call @Sleef_finz_log2d4_u10avx2(%[[REST]])
  func.func @rest_takes_narrowest_register(%v: vector<19xf64>) -> vector<19xf64> {
    %0 = math.log2 %v : vector<19xf64>
    return %0 : vector<19xf64>
  }

  // CHECK-LABEL: func.func @only_afn_loosens(
  // CHECK:         llvm.call @Sleef_finz_log2d8_u35avx512f(
  // CHECK:         llvm.call @Sleef_finz_log2d8_u10avx512f(
  func.func @only_afn_loosens(%v: vector<8xf64>) -> vector<8xf64> {
    %0 = math.log2 %v fastmath<afn> : vector<8xf64>
    %1 = math.log2 %0 fastmath<nnan,ninf,nsz,arcp,contract,reassoc> : vector<8xf64>
    return %1 : vector<8xf64>
  }

  // CHECK-LABEL: func.func @half_goes_through_f32(
  // CHECK:         %[[WIDE:.*]] = arith.extf
  // CHECK:         %[[LOG:.*]] = llvm.call @Sleef_finz_log2f16_u10avx512f(%[[WIDE]])
  // CHECK:         arith.truncf %[[LOG]] : vector<16xf32> to vector<16xbf16>
  func.func @half_goes_through_f32(%v: vector<16xbf16>) -> vector<16xbf16> {
    %0 = math.log2 %v : vector<16xbf16>
    return %0 : vector<16xbf16>
  }

  // CHECK-LABEL: func.func @erf_has_no_call_or_branch(
  // CHECK-NOT:     {{llvm.call|scf.if|math.erf}}
  // CHECK:         return
  func.func @erf_has_no_call_or_branch(%v: vector<8xf64>) -> vector<8xf64> {
    %0 = math.erf %v : vector<8xf64>
    %1 = math.erfc %0 : vector<8xf64>
    return %1 : vector<8xf64>
  }

  // CHECK-LABEL: func.func @square_is_a_product(
  // CHECK-SAME:    %[[V:.*]]: vector<8xf64>)
  // CHECK:         %[[SQUARE:.*]] = arith.mulf %[[V]], %[[V]]
  // CHECK-NEXT:    return %[[SQUARE]]
  func.func @square_is_a_product(%v: vector<8xf64>) -> vector<8xf64> {
    %two = arith.constant 2.0 : f64
    %twos = vector.broadcast %two : f64 to vector<8xf64>
    %0 = math.powf %v, %twos : vector<8xf64>
    return %0 : vector<8xf64>
  }

  // CHECK-LABEL: func.func @counts_row_by_row(
  // CHECK-COUNT-2: math.ctlz %{{.*}} : vector<3xi8>
  func.func @counts_row_by_row(%v: vector<2x3xi8>) -> vector<2x3xi8> {
    %0 = math.ctlz %v : vector<2x3xi8>
    return %0 : vector<2x3xi8>
  }

  // CHECK-LABEL: func.func @exact_ops_lose_their_flags(
  // CHECK-NEXT:    math.sqrt %{{[^ ]*}} : vector<16xf32>
  // CHECK-NEXT:    math.floor %{{[^ ]*}} : f128
  func.func @exact_ops_lose_their_flags(%v: vector<16xf32>, %x: f128)
      -> (vector<16xf32>, f128) {
    %0 = math.sqrt %v fastmath<fast> : vector<16xf32>
    %1 = math.floor %x fastmath<fast> : f128
    return %0, %1 : vector<16xf32>, f128
  }
}

// -----

// CHECK-LABEL: module @declared_once
module @declared_once attributes {kin.hardware = #kin.hardware<x86_64_v3>} {
  // CHECK: llvm.func @Sleef_finz_log2d4_u10avx2(
  // CHECK: llvm.call @Sleef_finz_log2d4_u10avx2(
  // CHECK-NOT: llvm.func
  llvm.func @Sleef_finz_log2d4_u10avx2(vector<4xf64>) -> vector<4xf64>
  func.func @f(%v: vector<4xf64>) -> vector<4xf64> {
    %0 = math.log2 %v : vector<4xf64>
    return %0 : vector<4xf64>
  }
}

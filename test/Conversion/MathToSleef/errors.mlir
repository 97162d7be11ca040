// RUN: kin-opt %s --kin-math-to-sleef --split-input-file --verify-diagnostics

func.func @wide_float(%x: f128) -> f128 {
  // expected-error @+1 {{cannot lower 'math.sin' on 'f128'; expected f16, bf16, f32 or f64}}
  %0 = math.sin %x : f128
  return %0 : f128
}

// -----

func.func @float_that_llvm_lacks(%x: vector<4xf8E5M2>) -> vector<4xf8E5M2> {
  // expected-error @+1 {{cannot lower 'math.sqrt' on 'f8E5M2'; expected f16, bf16, f32 or f64}}
  %0 = math.sqrt %x : vector<4xf8E5M2>
  return %0 : vector<4xf8E5M2>
}

// -----

func.func @tensor(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{cannot lower 'math.exp' on 'tensor<4xf32>'; expected a scalar or a vector of fixed size}}
  %0 = math.exp %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @scalable(%x: vector<[4]xf32>) -> vector<[4]xf32> {
  // expected-error @+1 {{cannot lower 'math.exp' on 'vector<[4]xf32>'; expected a scalar or a vector of fixed size}}
  %0 = math.exp %x : vector<[4]xf32>
  return %0 : vector<[4]xf32>
}

// -----

module attributes {kin.hardware = #kin.hardware<x86_64_v3>} {
  // expected-note @+1 {{by this symbol}}
  func.func private @Sleef_finz_logd4_u10avx2(i32)

  func.func @name_is_taken(%x: vector<4xf64>) -> vector<4xf64> {
    // expected-error @+1 {{cannot lower 'math.log'; the name of SLEEF's function "Sleef_finz_logd4_u10avx2" is taken}}
    %0 = math.log %x : vector<4xf64>
    return %0 : vector<4xf64>
  }
}

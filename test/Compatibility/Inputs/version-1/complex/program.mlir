// kin.complex, with each function. It is later than every-op.mlir.

!c = complex<f32>

func.func @main() -> (!c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c) {
  %for_sinh = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %sinh = kin.complex sinh %for_sinh : !c
  %for_cosh = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %cosh = kin.complex cosh %for_cosh : !c
  %for_asin = complex.constant [1.0 : f32, 0.0 : f32] : !c
  %asin = kin.complex asin %for_asin : !c
  %for_acos = complex.constant [-1.0 : f32, 0.0 : f32] : !c
  %acos = kin.complex acos %for_acos : !c
  %for_atan = complex.constant [1.0 : f32, 0.0 : f32] : !c
  %atan = kin.complex atan %for_atan : !c
  %for_asinh = complex.constant [0.0 : f32, 1.0 : f32] : !c
  %asinh = kin.complex asinh %for_asinh : !c
  %for_acosh = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %acosh = kin.complex acosh %for_acosh : !c
  %for_atanh = complex.constant [0.0 : f32, 1.0 : f32] : !c
  %atanh = kin.complex atanh %for_atanh : !c
  %for_exp2 = complex.constant [3.0 : f32, 0.0 : f32] : !c
  %exp2 = kin.complex exp2 %for_exp2 : !c
  %for_log2 = complex.constant [32.0 : f32, 0.0 : f32] : !c
  %log2 = kin.complex log2 %for_log2 : !c
  %for_log10 = complex.constant [100.0 : f32, 0.0 : f32] : !c
  %log10 = kin.complex log10 %for_log10 : !c
  return %sinh, %cosh, %asin, %acos, %atan, %asinh, %acosh, %atanh, %exp2, %log2, %log10
      : !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c
}

//===- Routines.h - Math functions that are more than a call ----*- C++ -*-===//
//
// Each is Kin's own algorithm, or SLEEF's with its gaps closed. Float arguments
// are f32 or f64, and results have the type of the first.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_MATHTOSLEEF_ROUTINES_H
#define KIN_CONVERSION_MATHTOSLEEF_ROUTINES_H

#include "Conversion/MathToSleef/HostNum.h"

namespace mlir::kin::hostmath {

// ErrorFunction.cpp
Num emitErf(Num x);
Num emitErfc(Num x);

// Exponential.cpp
/// exp(x + `rest`), for a normal result. It needs FMA, and a `rest` below
/// 0.015.
Num emitUsualExp(Num x, std::optional<Num> rest);
Num emitExp(Num x);
Num emitCosh(Num x);
Num emitSinh(Num x);
Num emitTanh(Num x);

// Logarithm.cpp
/// A positive, normal number as 2^`k` `z`, with 181/256 <= `z` < 181/128.
struct NearOne {
  explicit NearOne(Num x);

  /// How many floats lie from 181/256 up to the number.
  Num distance;
  Num k, z;
};
Num isPositiveNormal(Num x);
Num emitLog(Num x);
Num emitLog1p(Num x);
Num emitAcosh(Num x);
Num emitAsinh(Num x);
Num emitAtanh(Num x);

// Power.cpp
Num emitPow(Num x, Num y);
/// A float to an integer power.
Num emitFPowI(Num x, Num n);
Num emitRsqrt(Num x);

// Remainder.cpp
Num emitRem(Num x, Num y);

// Trigonometry.cpp
Num emitSin(Num x);
Num emitCos(Num x);
Num emitTan(Num x);
Num emitAtan2(Num y, Num x);

} // namespace mlir::kin::hostmath

#endif // KIN_CONVERSION_MATHTOSLEEF_ROUTINES_H

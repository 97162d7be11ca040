//===- Routines.h - Math functions that are more than a call ----*- C++ -*-===//
//
// Float arguments are f32 or f64, and results have the type of the first.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_MATHTOSLEEF_ROUTINES_H
#define KIN_CONVERSION_MATHTOSLEEF_ROUTINES_H

#include "Conversion/MathToSleef/Num.h"

namespace mlir::kin::hostmath {

Num emitPow(Num x, Num y);
/// A float to an integer power.
Num emitFPowI(Num x, Num n);
/// An integer to an integer power. It wraps, and truncates towards zero.
Num emitIPowI(Num x, Num n);
Num emitRsqrt(Num x);

} // namespace mlir::kin::hostmath

#endif // KIN_CONVERSION_MATHTOSLEEF_ROUTINES_H

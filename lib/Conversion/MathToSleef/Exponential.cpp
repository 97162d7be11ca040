//===- Exponential.cpp - exp, and the hyperbolic functions ----------------===//
//
// SLEEF's return infinity for some results that are finite. These routines
// compute those again.
//
//===----------------------------------------------------------------------===//

#include "Conversion/MathToSleef/Coefficients.h"
#include "Conversion/MathToSleef/Routines.h"

namespace mlir::kin::hostmath {

Num emitExp(Num x) {
  Num usual = callSleef("exp", x, "u10");
  if (x.isF32())
    return usual;
  return patchLanes(usual, x > 709.78271, [&] {
    // exp(x) = 2^1024 exp(r), which overflows unless -3e-6 < r < 0.
    SplitLn2 ln2 = getSplitLn2(x);
    Num r = (x - 1024 * ln2.high) - 1024 * ln2.low;
    return (2 + mulAdd(r, r, r + r)) * 0x1p1023;
  });
}

/// exp(a) / 2, for `a` near the end of the range or beyond it.
static Num emitHalfExp(Num a) {
  Num wide = atMost(toF64(a), 711);
  Binades k(wide);
  SplitLn2 ln2 = getSplitLn2(wide);
  Num rHigh = mulAdd(k.getCount(), -ln2.high, wide);
  Num rLow = k.getCount() * -ln2.low;
  Num r = rHigh + rLow;
  // So large an argument has few fraction bits, and 1 + rHigh is exact.
  Num expHigh = 1 + rHigh;
  Num reduced = expHigh + mulAdd(r * r, evaluate(r, kExpF64), rLow);
  return convert(reduced * k.getPower(-4) * 8, a.getElementType());
}

static Num isNearOverflow(Num a) { return a > (a.isF32() ? 88 : 709); }

Num emitCosh(Num x) {
  Num usual = callSleef("cosh", x);
  Num a = abs(x);
  return patchLanes(usual, isNearOverflow(a), [&] { return emitHalfExp(a); });
}

Num emitSinh(Num x) {
  Num usual = keepTiny(x, callSleef("sinh", x));
  Num a = abs(x);
  return patchLanes(usual, isNearOverflow(a),
                    [&] { return copySign(emitHalfExp(a), x); });
}

Num emitTanh(Num x) { return keepTiny(x, callSleef("tanh", x)); }

} // namespace mlir::kin::hostmath

//===- ErrorFunction.cpp - erf and erfc -----------------------------------===//
//
// SLEEF's are several times slower than these, and its erf is over 1 ULP on
// small arguments. The routines have no branch, and are within 1 ULP with or
// without fused multiply-add.
//
//===----------------------------------------------------------------------===//

#include "Conversion/MathToSleef/Coefficients.h"
#include "Conversion/MathToSleef/Routines.h"

#include <numbers>

namespace mlir::kin::hostmath {

/// Reduces exp(x) to 2^k (1 + p), and returns p. The error grows with k, which
/// suits a result that shrinks with 2^k or is rounded to f32.
static Num reduceExp(Num x, const Binades &k, ArrayRef<double> coefficients) {
  Num r = mulAdd(k.getCount(), -std::numbers::ln2, x);
  return mulAdd(r * r, evaluate(r, coefficients), r);
}

Num emitErf(Num x) {
  auto pick = [&](ArrayRef<double> f32, ArrayRef<double> f64) {
    return x.isF32() ? f32 : f64;
  };
  // From here on, erf rounds to 1.
  Num a = atMost(abs(x), x.isF32() ? 4 : 6);
  Num small = mulAdd(a, evaluate(a * a, pick(kErfSmallF32, kErfSmallF64)), a);

  // erf(a) = 1 - exp(w) / 4. As erfc(13/16) is nearly 1/4, w is small just
  // where its rounding matters.
  Num w = evaluate(a - 13.0 / 16, pick(kErfLargeF32, kErfLargeF64));
  Binades k(w);
  Num p = reduceExp(w, k, pick(kExpF32, kExpF64));
  Num power = k.getPower(-2);
  Num large = mulAdd(-power, p, 1 - power);
  return copySign(select(a > 0.75, large, small), x);
}

/// erfc of an f32 `a` >= 0. In f64, its square is exact and no rounding counts.
static Num emitPositiveErfcF32(Num a) {
  a = toF64(atMost(a, 10.25));
  Num numerator = evaluate(a, kErfcxNumerator);
  Num scaled = numerator / evaluate(a, kErfcxDenominator);
  Num exponent = -a * a;
  Binades k(exponent);
  Num p = reduceExp(exponent, k, kExpF32);
  return mulAdd(scaled, p, scaled) * k.getPower(0);
}

/// erfc(a) = exp(-a^2) erfcx(a), for an f64 `a` >= 0. Each factor is a short
/// leading part and a small rest. The product of the leading parts is exact, so
/// only the last sum makes a whole rounding error.
static Num emitPositiveErfcF64(Num a) {
  a = atMost(a, 27.5);
  // 17 bits: a multiple of 2^-12.
  Num aHigh = (a + 0x1.8p40) - 0x1.8p40;
  Num aLow = a - aHigh;
  Num squareHigh = aHigh * aHigh;
  Num squareLow = aLow * (a + aHigh);

  // erfcx(a) = (9/16 (a + 3/2) + g) / (a^2 + 3/2 a + 27/32), where the fitted
  // ratio g adds 2% at most. The high parts are exact, in 34 bits.
  Num topHigh = mulAdd(aHigh, 9.0 / 16, 27.0 / 32);
  Num bottomHigh = mulAdd(aHigh, 1.5, 27.0 / 32) + squareHigh;
  Num bottomLow = mulAdd(aLow, 1.5, squareLow);
  Num gTop = evaluate(a, kErfcxRestNumerator);
  Num gBottom = evaluate(a, kErfcxRestDenominator);
  Num inverse = 1 / ((bottomHigh + bottomLow) * gBottom);
  Num qHigh = keepLeadingBits(topHigh * gBottom * inverse, 19);
  Num remainderHigh = mulAdd(-qHigh, bottomHigh, topHigh);
  Num remainderLow = mulAdd(-qHigh, bottomLow, aLow * (9.0 / 16));
  Num qLow = mulAdd(remainderHigh + remainderLow, gBottom, gTop) * inverse;

  // exp(-a^2) = 2^k exp(r), where 1 + rHigh is exact in 33 bits.
  Binades k(-squareHigh);
  SplitLn2 ln2 = getSplitLn2(a);
  Num rHigh = mulAdd(k.getCount(), -ln2.high, -squareHigh);
  Num rLow = mulAdd(k.getCount(), -ln2.low, -squareLow);
  Num r = rHigh + rLow;
  Num expHigh = 1 + rHigh;
  Num expLow = mulAdd(r * r, evaluate(r, kExpF64), rLow);

  Num rest = mulAdd(qHigh + qLow, expLow, qLow * expHigh);
  Num product = mulAdd(qHigh, expHigh, rest);
  // 2^k may be below the normal range.
  return product * k.getPower(128) * 0x1p-128;
}

Num emitErfc(Num x) {
  Num positive =
      x.isF32() ? emitPositiveErfcF32(abs(x)) : emitPositiveErfcF64(abs(x));
  Num isNegative = x < 0;
  return convert(select(isNegative, 2 - positive, positive),
                 x.getElementType());
}

} // namespace mlir::kin::hostmath

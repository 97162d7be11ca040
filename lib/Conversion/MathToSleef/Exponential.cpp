//===- Exponential.cpp - exp, and the hyperbolic functions ----------------===//
//
// With FMA, exp and tanh are inline, since a call of SLEEF takes longer than
// the C library's on a scalar. SLEEF's return infinity for some results that
// are finite, and these routines compute those again.
//
//===----------------------------------------------------------------------===//

#include "Conversion/MathToSleef/Coefficients.h"
#include "Conversion/MathToSleef/Routines.h"

namespace mlir::kin::hostmath {

Num emitUsualExp(Num x, std::optional<Num> rest) {
  Binades k(x);
  SplitLn2 ln2 = getSplitLn2(x);
  Num rHigh = mulAdd(k.getCount(), -ln2.high, x);
  Num rLow =
      rest ? mulAdd(k.getCount(), -ln2.low, *rest) : k.getCount() * -ln2.low;
  Num r = rest ? rHigh + rLow : mulAdd(k.getCount(), -ln2.low, rHigh);
  Num high = 1 + rHigh;
  Num lost = (1 - high) + rHigh;
  Num series = evaluateInParallel(r, choose(x, kExpF32, kExpF64));
  Num square = r * r;
  Num sum = high + mulAdd(square, series, lost + rLow);
  return sum * k.getPower(0);
}

static Num callExp(Num x) {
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

Num emitExp(Num x) {
  if (!hasFMA(x))
    return callExp(x);
  Num usual = emitUsualExp(x, std::nullopt);
  return patchLanes(usual, abs(x) > (x.isF32() ? 87 : 708),
                    [&] { return callExp(x); });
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

Num emitTanh(Num x) {
  if (!hasFMA(x))
    return keepTiny(x, callSleef("tanh", x));
  // It is n / (n + 2), with n = exp(2|x|) - 1 in twice the precision.
  Num a = atMost(abs(x), x.isF32() ? 10 : 20);
  Num twice = a + a;
  Binades k(twice);
  SplitLn2 ln2 = getSplitLn2(x);
  Num r = mulAdd(k.getCount(), -ln2.high, twice);
  Num rLow = k.getCount() * -ln2.low;
  // The rounding of r^2/2 would show in n, so that term stands alone.
  Num cube = r * r * r;
  Num series = evaluateInParallel(r, choose(x, kExpTailF32, kExpTailF64));
  Num half = 0.5 * r;
  Num lead = mulAdd(half, r, r);
  Num small = mulAdd(cube, series, mulAdd(half, r, r - lead));
  small = mulAdd(rLow, (1 + lead) + small, small);

  Num power = k.getPower(0);
  Num less = power - 1;
  Num high = mulAdd(lead, power, less);
  Num low = mulAdd(small, power, mulAdd(lead, power, less - high));
  Num n = high + low;
  Num nLow = (high - n) + low;
  Num d = n + 2;
  Num dLow = ((2 - d) + n) + nLow;
  Num inverse = 1 / d;
  Num q = n * inverse;
  Num error = mulAdd(-q, d, n);
  error = error + mulAdd(-q, dLow, nLow);
  return copySign(mulAdd(error, inverse, q), x);
}

} // namespace mlir::kin::hostmath

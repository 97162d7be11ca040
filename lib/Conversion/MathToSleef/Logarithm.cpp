//===- Logarithm.cpp - Logarithms, and inverse hyperbolic functions -------===//
//
// SLEEF's overflow on large arguments. Kin has its own log and log1p, which
// are also faster, and builds the fast-math forms of the others on log1p.
//
//===----------------------------------------------------------------------===//

#include "Conversion/MathToSleef/Coefficients.h"
#include "Conversion/MathToSleef/Routines.h"

#include <cmath>

namespace mlir::kin::hostmath {

namespace {
/// The exponent k for which x / 2^k lies in [3/4, 3/2), for a normal x > 0.
class Exponent {
public:
  explicit Exponent(Num x)
      : fractionBits(x.getFractionBits()), bias(x.getExponentBias()),
        biased(getBiased(x)) {}

  /// Goes through the bits, as only AVX-512 converts vectors of i64.
  Num getFloat() const {
    double base = std::ldexp(1.0, fractionBits);
    Num baseBits = biased.integer(int64_t{bias + fractionBits} << fractionBits);
    return fromBits(biased | baseBits) - (base + bias);
  }

  /// y / 2^k. Unless k is zero, both that and y must be normal.
  Num divide(Num y) const {
    Num bits = toBits(y);
    return fromBits(bits - ((biased - bias) << fractionBits));
  }

private:
  /// Carries into the exponent field from 3/2 on.
  static Num getBiased(Num x) {
    Num bits = toBits(x);
    int fractionBits = x.getFractionBits();
    return (bits + bits.integer(int64_t{1} << (fractionBits - 1))) >>
           fractionBits;
  }

  int fractionBits;
  int bias;
  Num biased;
};
} // namespace

NearOne::NearOne(Num x) : distance(x), k(x), z(x) {
  Num bits = toBits(x);
  int fractionBits = x.getFractionBits();
  distance = bits - toBits(x.constant(181.0 / 256));
  z = fromBits(bits - (distance & bits.integer(-(int64_t{1} << fractionBits))));
  k = x.emit<arith::ShRSIOp>(distance, bits.integer(fractionBits));
  // Before AVX-512, vectors convert only from 32 bits.
  if (!x.isF32())
    k = k.castTo<arith::TruncIOp>(x.getBuilder().getI32Type());
  k = k.castTo<arith::SIToFPOp>(x.getElementType());
}

/// As unsigned numbers, the bits of any other float are outside one interval.
Num isPositiveNormal(Num x) {
  int64_t least = int64_t{1} << x.getFractionBits();
  Num bits = toBits(x);
  Num above = bits - bits.integer(least);
  return x.emit<arith::CmpIOp>(arith::CmpIPredicate::ult, above,
                               bits.integer(2 * x.getExponentBias() * least));
}

Num emitLog(Num x) {
  if (!hasFMA(x))
    return callSleef("log", x);
  // A long series, since a scalar would wait for a division, and lanes for a
  // table. What the sum k log(2) + f - f^2/2 rounds off is kept.
  NearOne reduced(x);
  Num k = reduced.k, f = reduced.z - 1;
  Num half = -0.5 * f;
  Num lead = mulAdd(half, f, f);
  Num lost = mulAdd(half, f, f - lead);
  SplitLn2 ln2 = getSplitLn2(x);
  Num high = mulAdd(k, ln2.high, lead);
  lost = lost + (mulAdd(k, ln2.high, -high) + lead);
  lost = mulAdd(k, ln2.low, lost);
  Num series = evaluateInParallel(f, choose(x, kLogSeriesF32, kLogSeriesF64));
  Num usual = high + mulAdd(f * f * f, series, lost);
  return patchLanes(usual, !isPositiveNormal(x),
                    [&] { return callSleef("log", x); });
}

Num emitLog1p(Num x) {
  // 1 + x = 2^k (1 + f). The sum 1 + x is rounded, but f comes from x itself,
  // and is exact wherever that matters.
  Exponent exponent(1 + x);
  Num k = exponent.getFloat();
  Num offset = mulAdd(exponent.divide(x.constant(4)), 0.25, -1);
  Num f = exponent.divide(x) + offset;

  // With s = f / (2 + f), log(1 + f) = 2 atanh(s) = 2s + s^3 P(s^2), and
  // 2s = f - f^2/2 + s f^2/2 confines the division's error to a small term.
  Num s = f / (2 + f);
  Num z = s * s;
  Num halfSquare = 0.5 * f * f;
  Num p = x.isF32() ? evaluate(z, kLogF32) : evaluate(z, kLogF64);
  Num small = mulAdd(z, p, halfSquare);

  SplitLn2 ln2 = getSplitLn2(x);
  Num high = mulAdd(k, ln2.high, f);
  Num lost = mulAdd(k, ln2.high, -high) + f;
  Num low = mulAdd(s, small, mulAdd(k, ln2.low, lost)) - halfSquare;
  Num usual = copySign(high + low, x);

  Num isAboveLimit = x > -1;
  return patchLanes(usual, !(isAboveLimit & (x < kInfinity)), [&] {
    Num atOrBelow = select(isEqual(x, -1), x.constant(-kInfinity), kNaN);
    return select(isAboveLimit, x, atOrBelow);
  });
}

/// Applies asinh or acosh, given as `inner`, which squares its argument. For a
/// large a, both are log(2a), so powers of two are taken out and added back.
static Num avoidOverflow(Num a, function_ref<Num(Num)> inner) {
  Num isHuge = a > (a.isF32() ? 0x1p60 : 0x1p500);
  int kept = a.isF32() ? 14 : 30;
  Num result = inner(patchLanes(a, isHuge, [&] {
    return Exponent(a).divide(a) * std::ldexp(1.0, kept);
  }));
  return patchLanes(result, isHuge, [&] {
    Num k = Exponent(a).getFloat() - kept;
    SplitLn2 ln2 = getSplitLn2(a);
    Num sum = mulAdd(k, ln2.high, mulAdd(k, ln2.low, result));
    return select(a < kInfinity, sum, a);
  });
}

Num emitAcosh(Num x) {
  return avoidOverflow(x, [](Num a) {
    if (!a.getBuilder().isApproximate())
      return callSleef("acosh", a, "u10");
    Num t = a - 1;
    Num result = emitLog1p(t + sqrt(mulAdd(t, t, t + t)));
    return select(t < 0, kNaN, result);
  });
}

Num emitAsinh(Num x) {
  Num magnitude = avoidOverflow(abs(x), [](Num a) {
    if (!a.getBuilder().isApproximate())
      return callSleef("asinh", a, "u10");
    Num square = a * a;
    return emitLog1p(a + square / (1 + sqrt(1 + square)));
  });
  return keepTiny(x, copySign(magnitude, x));
}

Num emitAtanh(Num x) {
  if (!x.getBuilder().isApproximate())
    return keepTiny(x, callSleef("atanh", x, "u10"));
  Num a = abs(x);
  Num twice = a + a;
  return copySign(0.5 * emitLog1p(twice / (1 - a)), x);
}

} // namespace mlir::kin::hostmath

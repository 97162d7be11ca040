//===- Trigonometry.cpp - Trigonometric functions -------------------------===//
//
// With FMA, sin and cos of the usual arguments are inline.
//
// The rest close two gaps in SLEEF's. Its tan and atan2 lose the last bit, or
// the sign, of results near the subnormal range. And it reduces an f64 x below
// 2^47 with an error of x 2^-134, which is thousands of ULP where x is
// extremely close to a multiple of pi/2.
//
//===----------------------------------------------------------------------===//

#include "Conversion/MathToSleef/Coefficients.h"
#include "Conversion/MathToSleef/Routines.h"

#include <numbers>

namespace mlir::kin::hostmath {

/// SLEEF's reduction fails if `a` is below kLargest, and more than kCloseness
/// times its distance from a multiple of pi/2. That distance r is then below
/// 2^-29, where sin(r) and tan(r) round to r.
constexpr double kLargest = 0x1p47;
constexpr double kCloseness = 0x1p76;

static Num isTooClose(Num a, Num distance) {
  Num isClose = distance * kCloseness < a;
  return isClose & (a < kLargest);
}

/// a - n pi/2, for an `a` that is too close to that multiple.
static DoubleWord reduce(Num a) {
  // Both halves of n, and all pieces but the last, have 24 bits. Their products
  // are exact, and so are the differences while they cancel.
  Num n = mulAdd(a, 2 / std::numbers::pi, 0x1.8p52) - 0x1.8p52;
  Num nHigh = (n + 0x1.8p76) - 0x1.8p76;
  Num nLow = n - nHigh;
  auto getTerm = [&](Num factor, int piece) {
    return mulAdd(factor, kHalfPi[piece], nLow * kHalfPi[piece - 1]);
  };
  Num rest = mulAdd(nHigh, -kHalfPi[0], a);
  for (int piece : {1, 2, 3})
    rest = rest - getTerm(nHigh, piece);
  Num term = getTerm(nHigh, 4);
  Num high = rest - term;
  Num lost = (rest - high) - term;
  return {high, lost - getTerm(n, 5)};
}

static Num callSinOrCos(StringRef function, Num x) {
  Num usual = callSleef(function, x);
  if (x.isF32())
    return usual;
  Num a = abs(x);
  return patchLanes(usual, isTooClose(a, abs(usual)), [&] {
    DoubleWord r = reduce(a);
    return copySign(r.high + r.low, usual);
  });
}

static Num emitSinOrCos(Num x, bool isCos) {
  auto call = [&] { return callSinOrCos(isCos ? "cos" : "sin", x); };
  if (!hasFMA(x))
    return call();
  // x = n pi/2 + r + rLow, with pi/2 in two parts.
  double first = x.isF32() ? 0x1.921fb6p0 : 0x1.921fb54442d18p0;
  double second = x.isF32() ? -0x1.777a5cp-25 : 0x1.1a62633145c07p-54;
  Num shifted = mulAdd(x, 2 / std::numbers::pi, getRounder(x));
  Num n = shifted - getRounder(x);
  Num rest = mulAdd(n, -first, x);
  Num r = mulAdd(n, -second, rest);
  Num rLow = mulAdd(n, -second, rest - r);

  Num z = r * r;
  Num half = -0.5 * r;
  Num lead = mulAdd(half, r, 1);
  Num sinSeries = evaluateInParallel(z, choose(x, kSinF32, kSinF64));
  Num cube = z * r;
  Num sin = r + mulAdd(cube, sinSeries, rLow * lead);
  Num lost = mulAdd(-r, rLow, mulAdd(half, r, 1 - lead));
  Num cosSeries = evaluateInParallel(z, choose(x, kCosF32, kCosF64));
  Num cos = lead + mulAdd(z * z, cosSeries, lost);

  int width = static_cast<int>(x.getElementType().getIntOrFloatBitWidth());
  Num quadrant = toBits(shifted) + (isCos ? 1 : 0);
  Num usual = select(isEqual(quadrant & 1, 0), sin, cos);
  Num sign = (quadrant & 2) << (width - 2);
  usual = fromBits(x.emit<arith::XOrIOp>(toBits(usual), sign));

  // Two parts of pi/2 are too few for a large x, or a tiny r. A zero's sign is
  // lost too.
  Num a = abs(x);
  Num isFar = abs(r) * (x.isF32() ? 0x1p19 : 0x1p45) > a;
  return patchLanes(usual, !(isFar & (a < (x.isF32() ? 0x1p14 : 0x1p30))),
                    call);
}

Num emitSin(Num x) { return emitSinOrCos(x, /*isCos=*/false); }

Num emitCos(Num x) { return emitSinOrCos(x, /*isCos=*/true); }

static Num invert(DoubleWord x) {
  Num estimate = keepLeadingBits(1 / (x.high + x.low), 26);
  Num lead = keepLeadingBits(x.high, 26);
  Num largePart = mulAdd(-estimate, lead, 1);
  Num e = mulAdd((lead - x.high) - x.low, estimate, largePart);
  return mulAdd(estimate, mulAdd(e, e, e), estimate);
}

Num emitTan(Num x) {
  Num usual = keepTiny(x, callSleef("tan", x));
  if (x.isF32())
    return usual;
  Num a = abs(x);
  Num size = abs(usual);
  Num isNearPole = size > 1;
  Num distance = select(isNearPole, 1 / size, size);
  return patchLanes(usual, isTooClose(a, distance), [&] {
    DoubleWord r = reduce(a);
    Num inverse = invert(r);
    return copySign(select(isNearPole, inverse, r.high + r.low), usual);
  });
}

Num emitAtan2(Num y, Num x) {
  Num usual = callSleef("atan2", {y, x});
  Num isTiny = abs(usual) < (x.isF32() ? 0x1p-60 : 0x1p-500);
  return patchLanes(usual, isTiny & (x > 0), [&] { return y / x; });
}

} // namespace mlir::kin::hostmath

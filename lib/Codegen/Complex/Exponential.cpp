//===- Exponential.cpp - exp, and the hyperbolic and circular functions ---===//
//
// Each multiplies a real exponential of one part by the sine and the cosine of
// the other. The product can be finite where the exponential is not, so that is
// kept as several factors.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Complex/Functions.h"

#include <cmath>

namespace mlir::kin::complexmath {

namespace {
/// Takes up to two equal steps off a large exponent. The power of what is left
/// overflows only if its product with the smallest number does.
class ReducedExponent {
public:
  /// `power` is the base to the `step`. The first step is scaled by `share`.
  ReducedExponent(Num x, double step, double power, double share = 1)
      : isReduced(x > step), rest(x), first(x), second(x) {
    Num isHuge = x > 2 * step;
    rest = select(isReduced, x - select(isHuge, 2 * step, x.constant(step)), x);
    first = select(isReduced, power * share, x.constant(1));
    second = select(isHuge, power, x.constant(1));
  }

  /// `z`, times the base to the steps that were taken.
  Complex restore(Complex z) const { return z * first * second; }

  Num isReduced, rest;

private:
  Num first, second;
};

struct Hyperbolic {
  Num sinh, cosh, exp;
};
} // namespace

/// The largest whole number whose exponential is finite.
static double getExpLimit(Num x) { return x.isF32() ? 88 : 709; }

static ReducedExponent reduceForExp(Num x, double share = 1) {
  return {x, getExpLimit(x), std::exp(getExpLimit(x)), share};
}

Complex emitCis(Num angle) {
  return {callMath<math::CosOp>(angle), callMath<math::SinOp>(angle)};
}

/// `power * direction`, with the special cases of the exponential of `z`.
static Complex finishExponential(Complex z, Complex direction,
                                 const ReducedExponent &exponent, Num power) {
  // An infinite or zero result has that size at an unknown angle too.
  Num isLost = isInfinite(z.re) & isNaN(direction.re);
  direction = {select(isLost, 1, direction.re),
               select(isLost & (z.re < 0), copySign(z.im.constant(0), z.im),
                      direction.im)};
  Complex result = exponent.restore(direction) * power;
  return {result.re, select(isEqual(z.im, 0), z.im, result.im)};
}

Complex emitExpAlong(Complex z, Complex direction) {
  ReducedExponent exponent = reduceForExp(z.re);
  return finishExponential(z, direction, exponent,
                           callMath<math::ExpOp>(exponent.rest));
}

Complex emitExp(Complex z) { return emitExpAlong(z, emitCis(z.im)); }

Complex emitExp2(Complex z) {
  int step = z.re.isF32() ? 127 : 1023;
  ReducedExponent exponent(z.re, step, std::ldexp(1.0, step));
  return finishExponential(z, emitCis(z.im * ln2), exponent,
                           callMath<math::Exp2Op>(exponent.rest));
}

Complex emitExpm1(Complex z) {
  Complex direction = emitCis(z.im);
  Complex whole = emitExpAlong(z, direction);
  auto [cos, sin] = direction;
  Num versine = select(cos > 0, sin * sin / (1 + cos), 1 - cos);
  Num nearZero = callMath<math::ExpM1Op>(z.re) * cos - versine;
  return {select(abs(z.re) < 1, nearZero, whole.re - 1), whole.im};
}

/// The functions of `size`, which is not negative, from one exponential.
static Hyperbolic emitHyperbolic(Num size) {
  Num excess = callMath<math::ExpM1Op>(size);
  Num exp = excess + 1;
  return {(excess + excess / exp) * 0.5, (exp + 1 / exp) * 0.5, exp};
}

/// Multiplies one part of `direction` by the sinh of `x`, and the other by the
/// cosh. The real part gets the sinh if `isOdd`.
static Complex scaleByHyperbolics(Complex direction, Num x, bool isOdd) {
  // Where steps are taken, both functions are half of the exponential.
  ReducedExponent exponent = reduceForExp(abs(x), /*share=*/0.5);
  auto [sinh, cosh, exp] = emitHyperbolic(exponent.rest);
  sinh = copySign(select(exponent.isReduced, exp, sinh), x);
  cosh = select(exponent.isReduced, exp, cosh);
  Complex restored = exponent.restore(direction);
  return {restored.re * (isOdd ? sinh : cosh),
          restored.im * (isOdd ? cosh : sinh)};
}

Complex emitSinh(Complex z) {
  auto [cos, sin] = emitCis(z.im);
  Num keepsSize = isNaN(cos) & (isEqual(z.re, 0) | isInfinite(z.re));
  Complex w = scaleByHyperbolics({select(keepsSize, 1, cos), sin}, z.re,
                                 /*isOdd=*/true);
  return {w.re, select(isEqual(z.im, 0), z.im, w.im)};
}

Complex emitCosh(Complex z) {
  auto [cos, sin] = emitCis(z.im);
  Num isLost = isNaN(cos);
  Complex direction{select(isLost & isInfinite(z.re), 1, cos),
                    select(isLost & isEqual(z.re, 0), 1, sin)};
  Complex w = scaleByHyperbolics(direction, z.re, /*isOdd=*/false);
  Num zero = z.im * copySign(z.re.constant(1), z.re);
  return {w.re, select(isEqual(z.im, 0), zero, w.im)};
}

/// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), in which nothing
/// cancels.
Complex emitTanh(Complex z) {
  auto [cos, sin] = emitCis(z.im);
  Num size = abs(z.re);
  auto [sinh, cosh, exp] = emitHyperbolic(atMost(size, getExpLimit(size)));
  Num product = sin * cos;
  Complex usual = Complex{sinh * cosh, product} / (sinh * sinh + cos * cos);

  // Here the real part rounds to 1, and the square may overflow.
  Num isLost = isNaN(cos);
  Num isFar = (size > 20) & ((!isLost) | isInfinite(size));
  Complex far{size.constant(1), select(isLost, copySign(size.constant(0), z.im),
                                       product / sinh / sinh)};
  Complex w = select(isFar, far, usual);
  return {select(isEqual(z.re, 0), z.re, copySign(w.re, z.re)),
          select(isEqual(z.im, 0), z.im, w.im)};
}

Complex emitSin(Complex z) { return rotated(emitSinh, z); }

Complex emitCos(Complex z) { return emitCosh({-z.im, z.re}); }

Complex emitTan(Complex z) { return rotated(emitTanh, z); }

} // namespace mlir::kin::complexmath

//===- Arithmetic.cpp - Sums, products and quotients ----------------------===//

#include "Codegen/Complex/Functions.h"

namespace mlir::kin::complexmath {

template <typename OpT, typename... Others>
static Num withFlags(Num x, Others... others) {
  return x.emit<OpT>(x, others..., x.getBuilder().getFlags());
}

Complex emitAdd(Complex z, Complex w) {
  return {withFlags<arith::AddFOp>(z.re, w.re),
          withFlags<arith::AddFOp>(z.im, w.im)};
}

Complex emitSub(Complex z, Complex w) {
  return {withFlags<arith::SubFOp>(z.re, w.re),
          withFlags<arith::SubFOp>(z.im, w.im)};
}

Complex emitMul(Complex z, Complex w) {
  Num reRe = withFlags<arith::MulFOp>(z.re, w.re);
  Num imIm = withFlags<arith::MulFOp>(z.im, w.im);
  Num imRe = withFlags<arith::MulFOp>(z.im, w.re);
  Num reIm = withFlags<arith::MulFOp>(z.re, w.im);
  return {withFlags<arith::SubFOp>(reRe, imIm),
          withFlags<arith::AddFOp>(imRe, reIm)};
}

Complex emitNeg(Complex z) {
  return {withFlags<arith::NegFOp>(z.re), withFlags<arith::NegFOp>(z.im)};
}

Complex emitConj(Complex z) { return {z.re, withFlags<arith::NegFOp>(z.im)}; }

/// Smith's method, which divides through by the larger part of `w`.
static Complex divideInRange(Complex z, Complex w) {
  Num isSteep = abs(w.re) < abs(w.im);
  Num large = select(isSteep, w.im, w.re), small = select(isSteep, w.re, w.im);
  Num along = select(isSteep, z.im, z.re), across = select(isSteep, z.re, z.im);
  Num ratio = small / large;
  Num part = along * ratio;
  Complex top{along + across * ratio,
              select(isSteep, part - across, across - part)};
  return top / (large + small * ratio);
}

/// The power of two that keeps Smith's sums over the parts of `z` from
/// overflowing, or from being rounded to a subnormal number.
static Num getSafeFactor(Complex z) {
  int bias = z.re.getExponentBias(), digits = z.re.getFractionBits() + 1;
  Num isTiny = isBelow(z, z.re.powerOfTwo(digits - bias));
  return select(exceeds(z, z.re.powerOfTwo(bias - 1)), 0.25,
                select(isTiny, z.re.powerOfTwo(2 * digits), 1));
}

/// An infinite number's parts as ones and zeros.
static Complex getDirection(Complex z) {
  auto unit = [](Num x) {
    return copySign(select(isInfinite(x), x.constant(1), 0), x);
  };
  return {unit(z.re), unit(z.im)};
}

/// The quotient if an operand is infinite or `w` is zero; otherwise NaN.
static Complex divideAtLimits(Complex z, Complex w) {
  Num isTopInfinite = isInfinite(z), isBottomInfinite = isInfinite(w);
  Complex top = select(isTopInfinite, getDirection(z), z);
  Complex bottom = select(isBottomInfinite, getDirection(w), w);
  bottom.re = select(isZero(w), copySign(w.re.constant(1), w.re), bottom.re);
  Num size = select(isBottomInfinite,
                    select(isTopInfinite, kNaN, z.re.constant(0)), kInfinity);
  return emitMul(top, emitConj(bottom)) * size;
}

Complex emitDiv(Complex z, Complex w) {
  if (bitEnumContainsAll(z.re.getBuilder().getFlags(),
                         arith::FastMathFlags::nnan |
                             arith::FastMathFlags::ninf))
    return divideInRange(z, w);
  Num topFactor = getSafeFactor(z), bottomFactor = getSafeFactor(w);
  Complex top = z * topFactor, bottom = w * bottomFactor;
  Complex quotient = divideInRange(top, bottom) * (bottomFactor / topFactor);
  return branch(
      isNaN(quotient.re) & isNaN(quotient.im),
      [&] { return divideAtLimits(top, bottom); }, [&] { return quotient; });
}

} // namespace mlir::kin::complexmath

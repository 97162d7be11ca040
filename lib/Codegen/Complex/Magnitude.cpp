//===- Magnitude.cpp - The polar form, and square roots -------------------===//

#include "Codegen/Complex/Functions.h"

namespace mlir::kin::complexmath {

/// Numbers between 2 to this power and to its negative are not scaled. Twice
/// the power brings any other into that range, or close to it.
static int getSafeExponent(Num x) { return x.getExponentBias() * 3 / 8; }

Scaled::Scaled(Complex z)
    : isLarge(exceeds(z, z.re.powerOfTwo(getSafeExponent(z.re)))),
      isSmall(isBelow(z, z.re.powerOfTwo(-getSafeExponent(z.re)))), scaled(z),
      length(z.re) {
  scaled = z * getPower(-getExponent());
  length = select(isInfinite(z), kInfinity,
                  sqrt(scaled.re * scaled.re + scaled.im * scaled.im));
}

int Scaled::getExponent() const { return 2 * getSafeExponent(length); }

Num Scaled::getPower(int exponent) const {
  return select(isLarge, length.powerOfTwo(exponent),
                select(isSmall, length.powerOfTwo(-exponent), 1));
}

Num Scaled::getOffset(double amount) const {
  return select(isLarge, amount, select(isSmall, -amount, length.constant(0)));
}

Num emitAbs(Complex z) { return Scaled(z).getAbs(); }

Num emitAngle(Complex z) { return callMath<math::Atan2Op>(z.im, z.re); }

Complex emitSign(Complex z) {
  Scaled scaled(z);
  // Scaling can lose the smaller part, so it is the last resort.
  Num length = scaled.getAbs(), isInRange = isNormal(length);
  Complex unit = select(isInRange, z, scaled.get()) /
                 select(isInRange, length, scaled.getLength());
  // As in NumPy, only one infinite part gives a direction.
  Num isWide = isInfinite(z.re), isTall = isInfinite(z.im);
  Num zero = z.re.constant(0), one = z.re.constant(1);
  unit = select(isWide & !isTall, Complex{copySign(one, z.re), zero}, unit);
  unit = select(isTall & !isWide, Complex{zero, copySign(one, z.im)}, unit);
  return select(isZero(z), z, unit);
}

/// The larger part of the root is a sum, and the smaller follows from it, so
/// nothing cancels.
Complex emitSqrt(Complex z) {
  Scaled scaled(z);
  Num large = sqrt((abs(scaled.get().re) + scaled.getLength()) * 0.5) *
              scaled.getPower(scaled.getExponent() / 2);
  Num small = select(isZero(z), 0, abs(z.im) / (large + large));
  Num isTall = isInfinite(z.im);
  large = select(isTall, kInfinity, large);
  small = select(isTall, kInfinity, small);
  Num isLeft = z.re < 0;
  return {select(isLeft, small, large),
          copySign(select(isLeft, large, small), z.im)};
}

Complex emitRsqrt(Complex z) {
  // The division would magnify the error of a subnormal part of the root.
  Num lift = select(isBelow(z, z.re.constant(1)),
                    z.re.powerOfTwo(z.re.getFractionBits() + 2), 1);
  Complex root = emitSqrt(z * (lift * lift));
  Num length = emitAbs(root);
  Complex result = Complex{root.re, -root.im} / length / (length / lift);
  Num zero = z.re.constant(0);
  result = select(isInfinite(z), Complex{zero, -copySign(zero, z.im)}, result);
  return {select(isZero(z), kInfinity, result.re), result.im};
}

} // namespace mlir::kin::complexmath

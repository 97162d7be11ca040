//===- Inverse.cpp - The inverse circular and hyperbolic functions --------===//
//
// The formulas are those of W. Kahan, "Branch Cuts for Complex Elementary
// Functions". They never add 1 to a zero part, so its sign picks the side of a
// cut. Far from the origin, the first term of each series takes their place.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Complex/Functions.h"

namespace mlir::kin::complexmath {

/// The unit roundoff to the power `count`.
static Num getRoundoff(Num like, int count) {
  return like.powerOfTwo(-count * (like.getFractionBits() + 1));
}

/// Whether 1 is lost beside `z`.
static Num isFar(Complex z) { return exceeds(z, getRoundoff(z.re, -1)); }

namespace {
/// What the arcsine and the arccosine share.
struct Roots {
  explicit Roots(Complex z)
      : below(emitSqrt({1 - z.re, -z.im})), above(emitSqrt({1 + z.re, z.im})) {}

  /// The square roots of 1 - z and 1 + z.
  Complex below, above;
};
} // namespace

/// The imaginary part of the arcsine.
static Num emitHeight(Complex z, const Roots &roots) {
  auto [p, q] = roots;
  Num far = isFar(z);
  // Far away it is log(2 |z|), and the magnitude itself may overflow.
  Num sinh = select(far, emitAbs(z * 0.5), p.re * q.im - p.im * q.re);
  Num height =
      callMath<math::AsinhOp>(sinh) + select(far, ln2, z.re.constant(0));
  return select(isBelow(z, getRoundoff(z.re, 1)), z.im, copySign(height, z.im));
}

Complex emitAsin(Complex z) {
  Roots roots(z);
  auto [p, q] = roots;
  Num cosine = select(isFar(z), abs(z.im), p.re * q.re - p.im * q.im);
  return {select(isEqual(z.re, 0), z.re, emitAngle({cosine, z.re})),
          emitHeight(z, roots)};
}

Complex emitAcos(Complex z) {
  Roots roots(z);
  Num far = isFar(z);
  Num angle = emitAngle(select(far, Complex{z.re, abs(z.im)},
                               Complex{roots.above.re, roots.below.re}));
  angle = select(far, angle, angle + angle);
  return {select(isEqual(z.re, 0), pi / 2, angle), -emitHeight(z, roots)};
}

Complex emitAsinh(Complex z) { return rotated(emitAsin, z); }

Complex emitAcosh(Complex z) {
  Complex w = emitAcos(z);
  return {abs(w.im), copySign(w.re, z.im)};
}

/// For parts that are not negative, as in the next.
static Complex emitFarAtanh(Complex z) {
  Num half = emitAbs(z * 0.5);
  return {select(isInfinite(z), 0, z.re * 0.25 / half / half),
          select(isNaN(half) | isNaN(z.im), kNaN, z.im.constant(pi / 2))};
}

static Complex emitNearAtanh(Complex z) {
  Num x = z.re, y = z.im;
  Num gap = 1 - x, square = y * y;
  // Beside the pole the square underflows, so the fourth root is taken first.
  Num isAtPole = isEqual(x, 1) & (y < getRoundoff(y, 2));
  Num excess = select(isAtPole, llvm::numbers::sqrt2, 4 * x) /
               select(isAtPole, sqrt(y), gap * gap + square);
  Num log = callMath<math::Log1pOp>(excess);
  return {select(isAtPole, log, log * 0.25),
          emitAngle({gap * (1 + x) - square, y + y}) * 0.5};
}

Complex emitAtanh(Complex z) {
  Complex size{abs(z.re), abs(z.im)};
  Complex w = branch(
      isFar(z), [&] { return emitFarAtanh(size); },
      [&] { return emitNearAtanh(size); });
  return {select(isEqual(z.re, 0), z.re, copySign(w.re, z.re)),
          copySign(w.im, z.im)};
}

Complex emitAtan(Complex z) { return rotated(emitAtanh, z); }

/// The op is -i log((x + iy) / sqrt(x^2 + y^2)). That is the arctangent of the
/// smaller operand over the larger, which meets no cut, moved to its quadrant.
Complex emitAtan2(Complex y, Complex x) {
  Num isSteep = emitAbs(y * 0.5) > emitAbs(x * 0.5);
  Complex large = select(isSteep, y, x);
  Complex ratio = emitDiv(select(isSteep, x, y), large);
  Complex w = emitAtan(ratio);

  // The root in the definition is this one, or its negative.
  Complex square = emitMul(ratio, ratio);
  Complex root =
      emitMul(Scaled(large).get(), emitSqrt({1 + square.re, square.im}));
  Num isOpposite = (root.re < 0) | (isEqual(root.re, 0) & (root.im < 0));

  Num zero = w.re.constant(0);
  Num quarter = select(isOpposite, -pi / 2, w.re.constant(pi / 2));
  Num turn = select(isOpposite, -copySign(zero.constant(pi), w.re), zero);
  w = select(isSteep, Complex{quarter - w.re, -w.im},
             Complex{w.re + turn, w.im});
  return branch(
      isEqual(y.im, 0) & isEqual(x.im, 0),
      [&] { return Complex{emitAngle({x.re, y.re}), zero}; },
      [&] { return w; });
}

} // namespace mlir::kin::complexmath

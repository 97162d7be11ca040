//===- Power.cpp - Powers -------------------------------------------------===//
//
// A small whole power is multiplied out, in the order that Python and NumPy
// use, so that it is exact where theirs is. The result is the same whether or
// not the exponent is a constant.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Complex/Functions.h"

#include "mlir/IR/Matchers.h"

#include <cmath>

namespace mlir::kin::complexmath {

static constexpr double kMaxMultiplied = 100;
/// Beyond this power, and below 1, NumPy's product starts from 1 as Python's
/// does. That can change the sign of a zero.
static constexpr double kMaxWithoutOne = 3;

static std::optional<double> getConstant(Num x) {
  FloatAttr known;
  if (!matchPattern(x, m_Constant(&known)))
    return std::nullopt;
  return known.getValueAsDouble();
}

/// `z` to the size of `power`.
static Complex multiplyUnrolled(Complex z, int power) {
  std::optional<Complex> product;
  if (power < 1 || power > kMaxWithoutOne)
    product = constant(z.re, 1, 0);
  for (int bits = std::abs(power); bits != 0; bits >>= 1) {
    if (bits & 1)
      product = product ? emitMul(*product, z) : z;
    if (bits > 1)
      z = emitMul(z, z);
  }
  return *product;
}

/// The same, for a `power` that is known only at run time.
static Complex multiplyInLoop(Complex z, Num power) {
  Complex one = constant(z.re, 1, 0);
  Num skipsOne = (power > 0) & (power < kMaxWithoutOne + 1);
  Num count =
      abs(power).castTo<arith::FPToSIOp>(power.getBuilder().getI32Type());
  auto step = [](const Nums &state) -> Nums {
    Complex product{state[0], state[1]}, square{state[2], state[3]};
    Num isFirst = state[4], bits = state[5], isEven = isEqual(bits & 1, 0);
    Complex more = select(isFirst, square, emitMul(product, square));
    product = select(isEven, product, more);
    square = emitMul(square, square);
    return {product.re, product.im,       square.re,
            square.im,  isFirst & isEven, bits >> 1};
  };
  Nums last =
      loopWhilePositive({one.re, one.im, z.re, z.im, skipsOne, count}, step);
  return {last[0], last[1]};
}

/// The reciprocal of `product`, which is a power of `z`.
static Complex invert(Complex product, Complex z) {
  Complex inverse = emitDiv(constant(z.re, 1, 0), product);
  // A product that overflows soon has no infinite part left.
  Num hasOverflowed = isFinite(z) & isNaN(product.re) & isNaN(product.im);
  inverse = select(hasOverflowed, constant(z.re, 0, 0), inverse);
  return select(isZero(z), constant(z.re, kNaN, kNaN), inverse);
}

/// exp(w log z), whose error grows with the size of that exponent.
static Complex emitPolarPower(Complex z, Complex w) {
  Complex log = emitLog(z);
  Num isReal = isEqual(w.im, 0);
  Complex exponent = select(isReal, log * w.re, emitMul(w, log));
  Complex direction = emitCis(exponent.im);
  // A real power of the magnitude is closer, and exact for a root of a square.
  Num length = emitAbs(z);
  Num isInRange = abs(exponent.re) < length.getExponentBias() * ln2;
  Complex result = branch(
      isReal & isNormal(length) & isInRange,
      [&] { return direction * callMath<math::PowFOp>(length, w.re); },
      [&] { return emitExpAlong(exponent, direction); });
  Num ofZero = select(w.re > 0, 0, length.constant(kNaN));
  return select(isZero(z), Complex{ofZero, ofZero}, result);
}

Complex emitPow(Complex z, Complex w) {
  std::optional<double> re = getConstant(w.re), im = getConstant(w.im);
  if (re && im) {
    if (*im != 0 || *re != std::trunc(*re) || std::abs(*re) > kMaxMultiplied)
      return emitPolarPower(z, w);
    Complex product = multiplyUnrolled(z, static_cast<int>(*re));
    return *re < 0 ? invert(product, z) : product;
  }
  Num isWhole = isEqual(w.im, 0) & (abs(w.re) < kMaxMultiplied + 1) &
                isEqual(w.re, w.re.emit<math::TruncOp>(w.re));
  return branch(
      isWhole,
      [&] {
        Complex product = multiplyInLoop(z, w.re);
        return branch(
            w.re < 0, [&] { return invert(product, z); },
            [&] { return product; });
      },
      [&] { return emitPolarPower(z, w); });
}

} // namespace mlir::kin::complexmath

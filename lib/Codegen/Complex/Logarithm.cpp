//===- Logarithm.cpp - Logarithms -----------------------------------------===//
//
// Near the unit circle the logarithm of the magnitude is close to zero, and the
// rounding of the magnitude would be all of it. There the amount by which its
// square exceeds 1 is summed in twice the precision.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Complex/Functions.h"

namespace mlir::kin::complexmath {

/// Knuth's TwoSum.
static DoubleWord addExactly(Num a, Num b) {
  Num sum = a + b;
  Num fromB = sum - a;
  return {sum, (a - (sum - fromB)) + (b - fromB)};
}

/// `|z|^2 + addend`, however much of it cancels.
static Num addToNorm(Complex z, Num addend) {
  DoubleWord re = multiplyExactly(z.re, z.re), im = multiplyExactly(z.im, z.im);
  DoubleWord first = addExactly(re.high, addend);
  DoubleWord second = addExactly(first.high, im.high);
  DoubleWord errors = addExactly(re.low, im.low);
  return ((second.high + first.low) + errors.high) + (second.low + errors.low);
}

/// The logarithm of `z`, to the base of `LogOp`, in which that of e is
/// `logOfE`. `getExcess` gives `|z|^2 - 1`.
template <typename LogOp>
static Complex emitLogarithm(Complex z, double logOfE,
                             function_ref<Num()> getExcess) {
  Scaled scaled(z);
  Num length = scaled.getAbs();
  Num re = branch(
      (length > 0.5) & (length < 2),
      [&] { return callMath<math::Log1pOp>(getExcess()) * (logOfE / 2); },
      [&] {
        Num isInRange = isNormal(length);
        Num offset = scaled.getOffset(scaled.getExponent() * ln2 * logOfE);
        return callMath<LogOp>(select(isInRange, length, scaled.getLength())) +
               select(isInRange, 0, offset);
      });
  return {re, emitAngle(z) * logOfE};
}

template <typename LogOp>
static Complex emitLogarithm(Complex z, double logOfE) {
  return emitLogarithm<LogOp>(z, logOfE,
                              [&] { return addToNorm(z, z.re.constant(-1)); });
}

Complex emitLog(Complex z) { return emitLogarithm<math::LogOp>(z, 1); }

Complex emitLog2(Complex z) {
  return emitLogarithm<math::Log2Op>(z, llvm::numbers::log2e);
}

Complex emitLog10(Complex z) {
  return emitLogarithm<math::Log10Op>(z, llvm::numbers::log10e);
}

Complex emitLog1p(Complex z) {
  return emitLogarithm<math::LogOp>({z.re + 1, z.im}, 1,
                                    [&] { return addToNorm(z, z.re + z.re); });
}

} // namespace mlir::kin::complexmath

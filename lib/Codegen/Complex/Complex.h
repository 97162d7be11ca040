//===- Complex.h - A complex number as two Nums -----------------*- C++ -*-===//

#ifndef KIN_CODEGEN_COMPLEX_COMPLEX_H
#define KIN_CODEGEN_COMPLEX_COMPLEX_H

#include "Codegen/Num.h"

#include "llvm/Support/MathExtras.h"

namespace mlir::kin::complexmath {

using namespace formula;
using llvm::numbers::ln2;
using llvm::numbers::pi;

struct Complex {
  Num re, im;
};

inline Num isZero(Complex z) { return isEqual(z.re, 0) & isEqual(z.im, 0); }
/// Whether either part is infinite, even if the other is NaN.
inline Num isInfinite(Complex z) { return isInfinite(z.re) | isInfinite(z.im); }
inline Num isFinite(Complex z) { return isFinite(z.re) & isFinite(z.im); }
/// Whether either part is larger in size than `limit`.
inline Num exceeds(Complex z, Num limit) {
  return (abs(z.re) > limit) | (abs(z.im) > limit);
}
/// Whether both parts are smaller in size than `limit`.
inline Num isBelow(Complex z, Num limit) {
  return (abs(z.re) < limit) & (abs(z.im) < limit);
}

inline Complex constant(Num like, double re, double im) {
  return {like.constant(re), like.constant(im)};
}
inline Complex operator*(Complex z, Operand factor) {
  return {z.re * factor, z.im * factor};
}
inline Complex operator/(Complex z, Operand divisor) {
  return {z.re / divisor, z.im / divisor};
}
inline Complex select(Num condition, Complex ifTrue, Complex ifFalse) {
  return {select(condition, ifTrue.re, ifFalse.re),
          select(condition, ifTrue.im, ifFalse.im)};
}

inline Complex branch(Num condition, function_ref<Complex()> ifTrue,
                      function_ref<Complex()> ifFalse) {
  auto getParts = [](Complex z) { return Values{z.re, z.im}; };
  NumBuilder &builder = condition.getBuilder();
  Values parts = builder.ifElse(
      condition, [&] { return getParts(ifTrue()); },
      [&] { return getParts(ifFalse()); });
  return {{builder, parts[0]}, {builder, parts[1]}};
}

/// `f(iz) / i`, which makes a circular function of a hyperbolic one, and back.
inline Complex rotated(Complex (*f)(Complex), Complex z) {
  Complex w = f({-z.im, z.re});
  return {w.im, -w.re};
}

/// A function of the math dialect. Of the op's flags it gets only `afn`, since
/// the formulas pass infinities and signed zeros through it.
template <typename OpT, typename... Others>
Num callMath(Num x, Others... others) {
  return x.emit<OpT>(x, others...,
                     x.getBuilder().getFlags() & arith::FastMathFlags::afn);
}

} // namespace mlir::kin::complexmath

#endif // KIN_CODEGEN_COMPLEX_COMPLEX_H

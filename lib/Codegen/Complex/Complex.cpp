//===- Complex.cpp - A complex number as two Nums -------------------------===//

#include "Codegen/Complex/Complex.h"

namespace mlir::kin::complexmath {

Num isZero(Complex z) { return isEqual(z.re, 0) & isEqual(z.im, 0); }

Num isInfinite(Complex z) { return isInfinite(z.re) | isInfinite(z.im); }

Num isFinite(Complex z) { return isFinite(z.re) & isFinite(z.im); }

Num exceeds(Complex z, Num limit) {
  return (abs(z.re) > limit) | (abs(z.im) > limit);
}

Num isBelow(Complex z, Num limit) {
  return (abs(z.re) < limit) & (abs(z.im) < limit);
}

Complex constant(Num like, double re, double im) {
  return {like.constant(re), like.constant(im)};
}

Complex operator*(Complex z, Operand factor) {
  return {z.re * factor, z.im * factor};
}

Complex operator/(Complex z, Operand divisor) {
  return {z.re / divisor, z.im / divisor};
}

Complex select(Num condition, Complex ifTrue, Complex ifFalse) {
  return {select(condition, ifTrue.re, ifFalse.re),
          select(condition, ifTrue.im, ifFalse.im)};
}

Complex branch(Num condition, function_ref<Complex()> ifTrue,
               function_ref<Complex()> ifFalse) {
  auto getParts = [](Complex z) { return Values{z.re, z.im}; };
  NumBuilder &builder = condition.getBuilder();
  Values parts = builder.ifElse(
      condition, [&] { return getParts(ifTrue()); },
      [&] { return getParts(ifFalse()); });
  return {{builder, parts[0]}, {builder, parts[1]}};
}

Complex rotated(Complex (*f)(Complex), Complex z) {
  Complex w = f({-z.im, z.re});
  return {w.im, -w.re};
}

} // namespace mlir::kin::complexmath

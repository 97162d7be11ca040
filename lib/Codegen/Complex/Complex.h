//===- Complex.h - A complex number as two Nums -----------------*- C++ -*-===//

#ifndef KIN_CODEGEN_COMPLEX_COMPLEX_H
#define KIN_CODEGEN_COMPLEX_COMPLEX_H

#include "Codegen/Num.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::kin::complexmath {

using namespace formula;
using llvm::numbers::ln2;
using llvm::numbers::pi;

struct Complex {
  Num re, im;
};

Num isZero(Complex z);
/// Whether either part is infinite, even if the other is NaN.
Num isInfinite(Complex z);
Num isFinite(Complex z);
/// Whether either part is larger in size than `limit`.
Num exceeds(Complex z, Num limit);
/// Whether both parts are smaller in size than `limit`.
Num isBelow(Complex z, Num limit);

Complex constant(Num like, double re, double im);
Complex operator*(Complex z, Operand factor);
Complex operator/(Complex z, Operand divisor);
Complex select(Num condition, Complex ifTrue, Complex ifFalse);

Complex branch(Num condition, function_ref<Complex()> ifTrue,
               function_ref<Complex()> ifFalse);

/// `f(iz) / i`, which makes a circular function of a hyperbolic one, and back.
Complex rotated(Complex (*f)(Complex), Complex z);

/// A function of the math dialect. Of the op's flags it gets only `afn`, since
/// the formulas pass infinities and signed zeros through it.
template <typename OpT, typename... Others>
Num callMath(Num x, Others... others) {
  return x.emit<OpT>(x, others...,
                     x.getBuilder().getFlags() & arith::FastMathFlags::afn);
}

} // namespace mlir::kin::complexmath

#endif // KIN_CODEGEN_COMPLEX_COMPLEX_H

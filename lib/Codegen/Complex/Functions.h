//===- Functions.h - The functions of a complex number ----------*- C++ -*-===//
//
// Branch cuts, signed zeros, infinities and NaNs are those of Annex G of the C
// standard. Except for a product, no intermediate value overflows or underflows
// unless the result does. Parts have 32 bits or more, and no wider type is
// used, since a device may lack f64.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CODEGEN_COMPLEX_FUNCTIONS_H
#define KIN_CODEGEN_COMPLEX_FUNCTIONS_H

#include "Codegen/Complex/Complex.h"

namespace mlir::kin::complexmath {

// Arithmetic.cpp. All but the quotient take narrow parts too, and carry the
// fast-math flags of the op.
Complex emitAdd(Complex z, Complex w);
Complex emitSub(Complex z, Complex w);
Complex emitMul(Complex z, Complex w);
Complex emitNeg(Complex z);
Complex emitConj(Complex z);
Complex emitDiv(Complex z, Complex w);

// Magnitude.cpp
/// A number times a power of two, so that the squares of its parts add up
/// without overflow or underflow.
class Scaled {
public:
  explicit Scaled(Complex z);

  Complex get() const { return scaled; }
  /// The magnitude of the scaled number.
  Num getLength() const { return length; }
  /// The magnitude of the number itself.
  Num getAbs() const { return length * getPower(getExponent()); }
  /// The number itself is the scaled one times 2 to this power, which is even,
  /// or to its negative, or to 0.
  int getExponent() const;
  /// 2 to `exponent`, to its negative or to 0, as for getExponent.
  Num getPower(int exponent) const;
  /// `amount`, its negative or 0, likewise.
  Num getOffset(double amount) const;

private:
  Num isLarge, isSmall;
  Complex scaled;
  Num length;
};
Num emitAbs(Complex z);
Num emitAngle(Complex z);
Complex emitSign(Complex z);
Complex emitSqrt(Complex z);
Complex emitRsqrt(Complex z);

// Exponential.cpp
/// The point at `angle` on the unit circle.
Complex emitCis(Num angle);
/// The exponential of `z`, given the `emitCis` of its imaginary part.
Complex emitExpAlong(Complex z, Complex direction);
Complex emitExp(Complex z);
Complex emitExp2(Complex z);
Complex emitExpm1(Complex z);
Complex emitSinh(Complex z);
Complex emitCosh(Complex z);
Complex emitTanh(Complex z);
Complex emitSin(Complex z);
Complex emitCos(Complex z);
Complex emitTan(Complex z);

// Logarithm.cpp
Complex emitLog(Complex z);
Complex emitLog2(Complex z);
Complex emitLog10(Complex z);
Complex emitLog1p(Complex z);

// Inverse.cpp
Complex emitAsin(Complex z);
Complex emitAcos(Complex z);
Complex emitAtan(Complex z);
Complex emitAsinh(Complex z);
Complex emitAcosh(Complex z);
Complex emitAtanh(Complex z);
Complex emitAtan2(Complex y, Complex x);

// Power.cpp
Complex emitPow(Complex z, Complex w);

} // namespace mlir::kin::complexmath

#endif // KIN_CODEGEN_COMPLEX_FUNCTIONS_H

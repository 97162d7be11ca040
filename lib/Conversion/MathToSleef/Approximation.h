//===- Approximation.h - Steps that several routines share ------*- C++ -*-===//

#ifndef KIN_CONVERSION_MATHTOSLEEF_APPROXIMATION_H
#define KIN_CONVERSION_MATHTOSLEEF_APPROXIMATION_H

#include "Conversion/MathToSleef/HostNum.h"

namespace mlir::kin::hostmath {

/// A number to twice the precision.
struct Sum {
  Num high, low;
};

/// The polynomial with `coefficients`, constant term first.
Num evaluate(Num x, ArrayRef<double> coefficients);

/// log(2) in two parts. The first times any exponent of the type is exact.
struct SplitLn2 {
  double high, low;
};
SplitLn2 getSplitLn2(Num like);

/// A whole number of binades, for reducing an exponential's argument.
class Binades {
public:
  /// The count whose power of two is nearest to exp(`x`).
  explicit Binades(Num x);

  Num getCount() const { return count; }
  /// 2^(count + `offset`), which must be a normal number.
  Num getPower(int offset) const;

private:
  Num shifted;
  Num count;
};

/// `x` itself where it is so small that f(x) = x + O(x^3) rounds to it, and
/// `result` elsewhere. SLEEF's odd functions lose a bit or the sign there.
Num keepTiny(Num x, Num result);

} // namespace mlir::kin::hostmath

#endif // KIN_CONVERSION_MATHTOSLEEF_APPROXIMATION_H

//===- HostNum.h - The steps that the host's routines share -----*- C++ -*-===//

#ifndef KIN_CONVERSION_MATHTOSLEEF_HOSTNUM_H
#define KIN_CONVERSION_MATHTOSLEEF_HOSTNUM_H

#include "Codegen/Num.h"

namespace mlir::kin::hostmath {

using namespace formula;

class Sleef;

/// The builder of every Num in this namespace.
struct HostBuilder : NumBuilder {
  HostBuilder(Operation *op, Sleef &sleef) : NumBuilder(op), sleef(sleef) {}

  Sleef &sleef;
};

/// Whether the CPU that computes `x` has a fused multiply-add.
bool hasFMA(Num x);
/// `a * b + c`, with one rounding if the CPU can, and otherwise two.
Num mulAdd(Num a, Operand b, Operand c);

/// `usual`, but `patch()` in the lanes where `isRare`. The patch runs only if
/// there is such a lane, and never affects the others.
Num patchLanes(Num usual, Num isRare, function_ref<Num()> patch);

/// Calls SLEEF: see Sleef::call. With no `accuracy`, SLEEF must have the
/// function at 1 and at 3.5 ULP, and the cheaper one that is allowed is called.
Num callSleef(StringRef function, ArrayRef<Num> arguments,
              StringRef accuracy = {});

/// The polynomial with `coefficients`, constant term first.
Num evaluate(Num x, ArrayRef<double> coefficients);

/// The same by Estrin's scheme, which takes less time from `x` to the result,
/// and rounds a little worse.
Num evaluateInParallel(Num x, ArrayRef<double> coefficients);

/// The coefficients for the type of `x`.
inline ArrayRef<double> choose(Num x, ArrayRef<double> f32,
                               ArrayRef<double> f64) {
  return x.isF32() ? f32 : f64;
}

/// Entry `index` of a table of bits, which the module gets once as `name`.
Num lookUp(StringRef name, ArrayRef<uint64_t> table, Num index);

/// Adding this rounds a small number to an integer, and leaves that integer in
/// the low bits of the sum.
double getRounder(Num like);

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

#endif // KIN_CONVERSION_MATHTOSLEEF_HOSTNUM_H

//===- HostNum.h - What formulas can use on a CPU ---------------*- C++ -*-===//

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

/// One boolean: whether `condition` holds in any lane.
Value anyLane(Num condition);
/// `usual`, but `patch()` in the lanes where `isRare`. The patch runs only if
/// there is such a lane, and never affects the others.
Num patchLanes(Num usual, Num isRare, function_ref<Num()> patch);

/// Calls SLEEF: see Sleef::call.
Num callSleef(StringRef function, StringRef accuracy, ArrayRef<Num> arguments);
/// Calls a function that SLEEF has at 1 and at 3.5 ULP, at the cheaper accuracy
/// that is allowed.
Num callSleef(StringRef function, ArrayRef<Num> arguments);

} // namespace mlir::kin::hostmath

#endif // KIN_CONVERSION_MATHTOSLEEF_HOSTNUM_H

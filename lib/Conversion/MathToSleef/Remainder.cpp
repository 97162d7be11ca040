//===- Remainder.cpp - The remainder of a division ------------------------===//
//
// LLVM calls the C sleef's fmod for each lane. That is exact but slow, and
// SLEEF's is undefined for large quotients.
//
//===----------------------------------------------------------------------===//

#include "Conversion/MathToSleef/Routines.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <cmath>

namespace mlir::kin::hostmath {

Num emitRem(Num x, Num y) {
  auto callLibm = [&] { return x.emit<arith::RemFOp>(x, y); };
  if (!hasFMA(x))
    return callLibm();

  // While every integer is a float, the quotient is right or one too large,
  // and either way its remainder is exact.
  Num a = abs(x);
  Num b = abs(y);
  Num quotient = x.emit<math::TruncOp>(a / b);
  Num rest = mulAdd(-quotient, b, a);
  Num isOvershot = rest < 0;
  Num usual = copySign(select(isOvershot, rest + b, rest), x);
  Num isSmall = quotient < std::ldexp(1.0, x.getFractionBits());
  return patchLanes(usual, !(isSmall & (b < kInfinity)), [&] {
    // LLVM's loop vectorizer would run the call always, to save the branch.
    auto barrier = LLVM::InlineAsmOp::create(
        x.getBuilder(), TypeRange(), ValueRange(), ArrayRef<NamedAttribute>());
    barrier.setAsmString("");
    barrier.setConstraints("");
    barrier.setHasSideEffects(true);
    return callLibm();
  });
}

} // namespace mlir::kin::hostmath

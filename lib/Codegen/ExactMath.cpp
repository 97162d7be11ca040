//===- ExactMath.cpp - Math that every target expands alike ---------------===//

#include "Codegen/ExactMath.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::kin::formula {

Num emitIPowI(Num x, Num n) {
  // In one bit, 1 is -1, and no shift is defined.
  if (x.getElementType().isInteger(1))
    return x | isEqual(n, 0);

  // Only 1 and -1 have a negative power that does not truncate to zero.
  Num isNegative = n < 0;
  Num isUnit = isEqual(x, 1) | isEqual(x, -1);
  Num start = select(isNegative, select(isUnit, x.constant(1), 0), 1);
  Num count = select(isNegative, n & 1, n);

  auto step = [](const Nums &state) -> Nums {
    Num product = state[0], square = state[1], bits = state[2];
    return {product * select(isOdd(bits), square, 1), square * square,
            bits >> 1};
  };
  return loopWhilePositive({start, x, count}, step).front();
}

std::optional<Num> expandExact(NumBuilder &builder, Operation *op) {
  Num x(builder, op->getOperand(0));
  return TypeSwitch<Operation *, std::optional<Num>>(op)
      .Case([&](math::IsNaNOp) { return isNaN(x); })
      .Case([&](math::IsInfOp) { return isInfinite(x); })
      .Case([&](math::IsFiniteOp) { return isFinite(x); })
      .Case([&](math::IsNormalOp) { return isNormal(x); })
      .Case([&](math::ClampFOp clamp) {
        Num capped = x.emit<arith::MinimumFOp>(x, clamp.getMax());
        return x.emit<arith::MaximumFOp>(capped, clamp.getMin());
      })
      .Default(std::optional<Num>());
}

} // namespace mlir::kin::formula

//===- ExactMath.cpp - Math that every target expands alike ---------------===//

#include "Codegen/ExactMath.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::kin::formula {

Num emitIPowI(Num x, Num n) {
  NumBuilder &builder = x.getBuilder();
  // In one bit, 1 is -1, and no shift is defined.
  if (x.getElementType().isInteger(1))
    return x | isEqual(n, 0);

  // Only 1 and -1 have a negative power that does not truncate to zero.
  Num isNegative = n < 0;
  Num isUnit = isEqual(x, 1) | isEqual(x, -1);
  Num start = select(isNegative, select(isUnit, x.constant(1), 0), 1);
  Num count = select(isNegative, n & 1, n);

  SmallVector<Value> state = {start.getValue(), x.getValue(), count.getValue()};
  SmallVector<Type> types(state.size(), x.getValue().getType());
  SmallVector<Location> locs(state.size(), builder.getLoc());
  auto loop = scf::WhileOp::create(builder, types, state);
  OpBuilder::InsertionGuard guard(builder);

  Block *test = builder.createBlock(&loop.getBefore(), {}, types, locs);
  Value unfinished =
      builder.any((Num(builder, test->getArgument(2)) > 0).getValue());
  scf::ConditionOp::create(builder, unfinished, test->getArguments());

  Block *step = builder.createBlock(&loop.getAfter(), {}, types, locs);
  Num product(builder, step->getArgument(0));
  Num square(builder, step->getArgument(1));
  Num bits(builder, step->getArgument(2));
  Num factor = select(isOdd(bits), square, 1);
  scf::YieldOp::create(builder, ValueRange{(product * factor).getValue(),
                                           (square * square).getValue(),
                                           (bits >> 1).getValue()});
  return {builder, loop.getResult(0)};
}

std::optional<Num> expandExact(NumBuilder &builder, Operation *op) {
  Num x(builder, op->getOperand(0));
  return TypeSwitch<Operation *, std::optional<Num>>(op)
      .Case([&](math::IsNaNOp) { return isNaN(x); })
      .Case([&](math::IsInfOp) { return isInfinite(x); })
      .Case([&](math::IsFiniteOp) { return isFinite(x); })
      .Case([&](math::IsNormalOp) { return isNormal(x); })
      .Case([&](math::ClampFOp clamp) {
        Num capped = x.emit<arith::MinimumFOp>(x.getValue(), clamp.getMax());
        return x.emit<arith::MaximumFOp>(capped.getValue(), clamp.getMin());
      })
      .Default(std::optional<Num>());
}

} // namespace mlir::kin::formula

//===- Power.cpp - Powers and roots ---------------------------------------===//

#include "Conversion/MathToSleef/Routines.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

namespace mlir::kin::hostmath {

static Num toF64(Num x) {
  return convert(x, x.getEmitter().builder.getF64Type());
}

/// The constant in every lane of `n`. It sees through what vectorizing and
/// widening add, or else scalar and vector code would choose differently.
static std::optional<double> getConstant(Num n) {
  Value value = n.getValue();
  while (isa_and_present<vector::BroadcastOp, vector::ExtractOp, arith::ExtFOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);

  APInt integer;
  if (matchPattern(value, m_ConstantInt(&integer)))
    return integer.signedRoundToDouble();
  APFloat number(0.0);
  if (matchPattern(value, m_ConstantFloat(&number)))
    return number.convertToDouble();
  return std::nullopt;
}

static Num multiplyOut(Num x, int n) {
  if (n == 0)
    return x.constant(1);
  if (n == 1)
    return x;
  if (n < 0)
    return 1 / multiplyOut(x, -n);
  Num root = multiplyOut(x, n / 2);
  Num square = root * root;
  return n % 2 ? square * x : square;
}

/// `x` to a constant whole power, if multiplying is accurate enough.
static std::optional<Num> tryMultiplying(Num x, Num exponent) {
  constexpr int kLargest = 1024;
  std::optional<double> constant = getConstant(exponent);
  if (!constant || std::trunc(*constant) != *constant ||
      std::abs(*constant) > kLargest)
    return std::nullopt;
  // Each factor after the first costs up to 1 ULP, or half if it is the only
  // one. Below -1, a product could overflow although the result does not.
  int n = static_cast<int>(*constant);
  if (n >= -1 && n <= (x.getEmitter().approximate ? 4 : 2))
    return multiplyOut(x, n);
  if (x.isF32())
    return convert(multiplyOut(toF64(x), n), x.getElementType());
  return std::nullopt;
}

Num emitPow(Num x, Num y) {
  if (std::optional<Num> product = tryMultiplying(x, y))
    return *product;
  return callSleef("pow", "u10", {x, y});
}

static Num isOdd(Num n) { return isEqual(n & 1, 1); }

Num emitFPowI(Num x, Num n) {
  if (std::optional<Num> product = tryMultiplying(x, n))
    return *product;
  // The sign comes from `n` itself, which may be even once it is a float.
  Num wide = toF64(x);
  Num y = n.emit<arith::SIToFPOp>(wide.getValue().getType(), n.getValue());
  Num magnitude = callSleef("pow", "u10", {abs(wide), y});
  return convert(select(isOdd(n), copySign(magnitude, wide), magnitude),
                 x.getElementType());
}

Num emitIPowI(Num x, Num n) {
  Emitter &emitter = x.getEmitter();
  ImplicitLocOpBuilder &builder = emitter.builder;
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
  Value unfinished = anyLane(Num(emitter, test->getArgument(2)) > 0);
  scf::ConditionOp::create(builder, unfinished, test->getArguments());

  Block *step = builder.createBlock(&loop.getAfter(), {}, types, locs);
  Num product(emitter, step->getArgument(0));
  Num square(emitter, step->getArgument(1));
  Num bits(emitter, step->getArgument(2));
  Num factor = select(isOdd(bits), square, 1);
  scf::YieldOp::create(builder, ValueRange{(product * factor).getValue(),
                                           (square * square).getValue(),
                                           (bits >> 1).getValue()});
  return {emitter, loop.getResult(0)};
}

Num emitRsqrt(Num x) {
  // The two roundings of the plain formula add up to 1.5 ULP.
  if (x.getEmitter().approximate)
    return 1 / sqrt(x);
  if (x.isF32())
    return convert(1 / sqrt(toF64(x)), x.getElementType());

  // A subnormal's leading bits are not where keepLeadingBits looks.
  Num isTiny = x < 0x1p-1000;
  Num scaled = select(isTiny, x * 0x1p100, x);
  Num estimate = 1 / sqrt(scaled);

  // With e = 1 - x y^2, whose large part is exact, the root is y / sqrt(1 - e).
  Num y = keepLeadingBits(estimate, 17);
  Num high = keepLeadingBits(scaled, 19);
  Num largePart = mulAdd(high * y, -y, 1);
  Num e = mulAdd((high - scaled) * y, y, largePart);
  Num series = mulAdd(mulAdd(e, 5.0 / 16, 3.0 / 8), e, 0.5);
  Num root = mulAdd(y * e, series, y);
  root = select(isNaN(root), estimate, root);
  return select(isTiny, root * 0x1p50, root);
}

} // namespace mlir::kin::hostmath

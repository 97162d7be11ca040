//===- Division.cpp - Integer division on vectors -------------------------===//

#include "Transforms/Vectorize/Division.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <bit>

using namespace mlir;
using namespace mlir::kin;

/// Below this size, a quotient that is not whole is more than an f64's ULP from
/// the next integer, so it truncates rightly in any rounding mode.
static constexpr int64_t kExactLimit = int64_t{1} << 51;

/// Around this f64, the low bits count the integers on either side of it. Only
/// AVX-512 has instructions that convert 64-bit lanes.
static constexpr double kIntegerOrigin = 3.0 * kExactLimit;

static Value getFloats(Emitter &b, Value like, double value) {
  VectorType type = cast<VectorType>(like.getType()).clone(b.getF64Type());
  return arith::ConstantOp::create(b, DenseElementsAttr::get(type, value));
}

static Value divideNarrow(Emitter &b, Value dividend, Value divisor,
                          bool isSigned) {
  auto type = cast<VectorType>(dividend.getType());
  auto toFloats = [&](Value value) -> Value {
    VectorType floats = type.clone(b.getF64Type());
    if (isSigned)
      return arith::SIToFPOp::create(b, floats, value);
    return arith::UIToFPOp::create(b, floats, value);
  };
  Value numerator = toFloats(dividend);
  Value quotient = arith::DivFOp::create(b, numerator, toFloats(divisor));
  if (isSigned)
    return arith::FPToSIOp::create(b, type, quotient);
  return arith::FPToUIOp::create(b, type, quotient);
}

static Value divideWide(Emitter &b, Value dividend, Value divisor) {
  auto type = cast<VectorType>(dividend.getType());
  VectorType words = type.clone(b.getI64Type());
  Value origin = getFloats(b, dividend, kIntegerOrigin);
  Value originBits = b.integer(words, std::bit_cast<int64_t>(kIntegerOrigin));
  auto toFloats = [&](Value value) -> Value {
    Value bits = b.add(b.castInteger(value, words), originBits);
    return arith::SubFOp::create(
        b, arith::BitcastOp::create(b, origin.getType(), bits), origin);
  };
  Value numerator = toFloats(dividend);
  Value quotient = arith::DivFOp::create(b, numerator, toFloats(divisor));

  // The addition rounds to an integer, which may be the one above.
  Value size = math::AbsFOp::create(b, quotient);
  Value shifted = arith::AddFOp::create(b, size, origin);
  Value roundedUp =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OGT,
                            arith::SubFOp::create(b, shifted, origin), size);
  Value rounded =
      b.sub(arith::BitcastOp::create(b, words, shifted), originBits);
  Value whole = b.add(rounded, arith::ExtSIOp::create(b, words, roundedUp));
  Value isNegative = arith::CmpFOp::create(b, arith::CmpFPredicate::OLT,
                                           quotient, getFloats(b, quotient, 0));
  return b.castInteger(b.select(isNegative, b.sub(b.zero(words), whole), whole),
                       type);
}

Value kin::divideLanes(Emitter &b, Operation *op, Value dividend, Value divisor,
                       function_ref<Value()> divideEachLane) {
  bool isRemainder = isa<arith::RemSIOp, arith::RemUIOp>(op);
  if (!isRemainder && !isa<arith::DivSIOp, arith::DivUIOp>(op))
    return divideEachLane();
  bool isSigned = isa<arith::DivSIOp, arith::RemSIOp>(op);
  auto finish = [&](Value quotient) {
    return isRemainder ? b.sub(dividend, b.mul(quotient, divisor)) : quotient;
  };
  Type type = op->getResult(0).getType();
  if (!type.isIndex() && !type.isInteger(64))
    return finish(divideNarrow(b, dividend, divisor, isSigned));

  Value bias = b.integer(dividend.getType(), isSigned ? kExactLimit : 0);
  Value bits = b.either(b.add(dividend, bias), b.add(divisor, bias));
  Value isLarge = b.compare(Emitter::Predicate::uge, bits,
                            (isSigned ? 2 : 1) * kExactLimit);
  return b
      .ifElse(
          b.any(isLarge), [&] { return Values{divideEachLane()}; },
          [&] { return Values{finish(divideWide(b, dividend, divisor))}; })
      .front();
}

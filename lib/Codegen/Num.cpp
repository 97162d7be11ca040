//===- Num.cpp - Formulas that emit IR ------------------------------------===//

#include "Codegen/Num.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::kin::formula {

NumBuilder::NumBuilder(Operation *op) : Emitter(op) {
  if (auto fastMath = dyn_cast<arith::ArithFastMathInterface>(op))
    if (arith::FastMathFlagsAttr given = fastMath.getFastMathFlagsAttr())
      flags = given.getValue();
}

int Num::getFractionBits() const {
  auto type = cast<FloatType>(getElementType());
  return static_cast<int>(type.getFPMantissaWidth()) - 1;
}

int Num::getExponentBias() const {
  auto type = cast<FloatType>(getElementType());
  return APFloat::semanticsMaxExponent(type.getFloatSemantics());
}

Type Num::getTypeWith(Type element) const {
  if (auto type = dyn_cast<VectorType>(value.getType()))
    return type.clone(element);
  return element;
}

Num Num::constant(TypedAttr number) const {
  if (auto type = dyn_cast<VectorType>(value.getType()))
    number = DenseElementsAttr::get(type, number);
  return emit<arith::ConstantOp>(number);
}

Num Num::constant(double number) const {
  if (!isFloat())
    return integer(static_cast<int64_t>(number));
  return constant(FloatAttr::get(getElementType(), number));
}

Num Num::integer(int64_t number) const {
  Type type = getElementType();
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  APInt bits = APInt(64, number, /*isSigned=*/true).sextOrTrunc(width);
  return constant(IntegerAttr::get(type, bits));
}

Num Num::powerOfTwo(int exponent) const {
  auto type = cast<FloatType>(getElementType());
  APFloat power = scalbn(APFloat::getOne(type.getFloatSemantics()), exponent,
                         APFloat::rmNearestTiesToEven);
  return constant(FloatAttr::get(type, power));
}

/// Gives the operand that is a literal, if either is, the type of the other.
static std::pair<Num, Num> unify(Operand lhs, Operand rhs) {
  const std::optional<Num> &typed = lhs.getNum() ? lhs.getNum() : rhs.getNum();
  if (!typed)
    llvm_unreachable("two literals have no type");
  return {lhs.like(*typed), rhs.like(*typed)};
}

template <typename FloatOp, typename IntegerOp>
static Num emitBinary(Operand lhs, Operand rhs) {
  auto [a, b] = unify(lhs, rhs);
  return a.isFloat() ? a.emit<FloatOp>(a.getValue(), b.getValue())
                     : a.emit<IntegerOp>(a.getValue(), b.getValue());
}

static Num compare(Operand lhs, Operand rhs, arith::CmpFPredicate ifFloat,
                   arith::CmpIPredicate ifInteger) {
  auto [a, b] = unify(lhs, rhs);
  return a.isFloat()
             ? a.emit<arith::CmpFOp>(ifFloat, a.getValue(), b.getValue())
             : a.emit<arith::CmpIOp>(ifInteger, a.getValue(), b.getValue());
}

Num operator+(Operand lhs, Operand rhs) {
  return emitBinary<arith::AddFOp, arith::AddIOp>(lhs, rhs);
}

Num operator-(Operand lhs, Operand rhs) {
  return emitBinary<arith::SubFOp, arith::SubIOp>(lhs, rhs);
}

Num operator*(Operand lhs, Operand rhs) {
  return emitBinary<arith::MulFOp, arith::MulIOp>(lhs, rhs);
}

Num operator<(Operand lhs, Operand rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OLT,
                 arith::CmpIPredicate::slt);
}

Num operator>(Operand lhs, Operand rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OGT,
                 arith::CmpIPredicate::sgt);
}

Num isEqual(Operand lhs, Operand rhs) {
  return compare(lhs, rhs, arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq);
}

Num operator/(Operand lhs, Operand rhs) {
  auto [a, b] = unify(lhs, rhs);
  return a.emit<arith::DivFOp>(a.getValue(), b.getValue());
}

Num operator-(Num x) { return x.emit<arith::NegFOp>(x.getValue()); }

Num abs(Num x) { return x.emit<math::AbsFOp>(x.getValue()); }

Num sqrt(Num x) { return x.emit<math::SqrtOp>(x.getValue()); }

Num copySign(Num magnitude, Num sign) {
  return sign.emit<math::CopySignOp>(magnitude.getValue(), sign.getValue());
}

Num isNaN(Num x) {
  return x.emit<arith::CmpFOp>(arith::CmpFPredicate::UNO, x.getValue(),
                               x.getValue());
}

Num isInfinite(Num x) { return isEqual(abs(x), kInfinity); }

Num isFinite(Num x) { return abs(x) < kInfinity; }

Num isNormal(Num x) {
  auto type = cast<FloatType>(x.getElementType());
  APFloat least = APFloat::getSmallestNormalized(type.getFloatSemantics());
  Num size = abs(x);
  Num isLarge =
      x.emit<arith::CmpFOp>(arith::CmpFPredicate::OGE, size.getValue(),
                            x.constant(FloatAttr::get(type, least)).getValue());
  return isLarge & (size < kInfinity);
}

Num atMost(Num x, double limit) {
  Num bound = x.constant(limit);
  return select(bound < x, bound, x);
}

Num convert(Num x, Type element) {
  if (x.getElementType() == element)
    return x;
  Type type = x.getTypeWith(element);
  if (element.getIntOrFloatBitWidth() >
      x.getElementType().getIntOrFloatBitWidth())
    return x.emit<arith::ExtFOp>(type, x.getValue());
  return x.emit<arith::TruncFOp>(type, x.getValue());
}

Num toF64(Num x) { return convert(x, x.getBuilder().getF64Type()); }

Num keepLeadingBits(Num x, int count) {
  Num bits = toBits(x);
  int dropped = x.getFractionBits() + 1 - count;
  return fromBits(bits & bits.integer(-(int64_t{1} << dropped)));
}

Num operator!(Num x) {
  return x.emit<arith::XOrIOp>(x.getValue(), x.integer(-1).getValue());
}

Num operator&(Num lhs, Operand rhs) {
  return lhs.emit<arith::AndIOp>(lhs.getValue(), rhs.like(lhs).getValue());
}

Num operator|(Num lhs, Operand rhs) {
  return lhs.emit<arith::OrIOp>(lhs.getValue(), rhs.like(lhs).getValue());
}

Num operator<<(Num lhs, int count) {
  return lhs.emit<arith::ShLIOp>(lhs.getValue(), lhs.integer(count).getValue());
}

Num operator>>(Num lhs, int count) {
  return lhs.emit<arith::ShRUIOp>(lhs.getValue(),
                                  lhs.integer(count).getValue());
}

Num toBits(Num x) {
  Type element =
      x.getBuilder().getIntegerType(x.getElementType().getIntOrFloatBitWidth());
  return x.emit<arith::BitcastOp>(x.getTypeWith(element), x.getValue());
}

Num fromBits(Num bits) {
  Builder &builder = bits.getBuilder();
  Type element = bits.getElementType().isInteger(32) ? builder.getF32Type()
                                                     : builder.getF64Type();
  return bits.emit<arith::BitcastOp>(bits.getTypeWith(element),
                                     bits.getValue());
}

Num select(Num condition, Operand ifTrue, Operand ifFalse) {
  auto [a, b] = unify(ifTrue, ifFalse);
  return a.emit<arith::SelectOp>(condition.getValue(), a.getValue(),
                                 b.getValue());
}

} // namespace mlir::kin::formula

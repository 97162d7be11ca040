//===- Num.cpp - Formulas that emit IR ------------------------------------===//

#include "Codegen/Num.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin::formula {

NumBuilder::NumBuilder(Operation *op, Listener *listener) : Emitter(op) {
  setListener(listener);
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
  return a.isFloat() ? a.emit<FloatOp>(a, b) : a.emit<IntegerOp>(a, b);
}

static Num compare(Operand lhs, Operand rhs, arith::CmpFPredicate ifFloat,
                   arith::CmpIPredicate ifInteger) {
  auto [a, b] = unify(lhs, rhs);
  return a.isFloat() ? a.emit<arith::CmpFOp>(ifFloat, a, b)
                     : a.emit<arith::CmpIOp>(ifInteger, a, b);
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

Num compare(arith::CmpFPredicate predicate, Num lhs, Operand rhs) {
  return lhs.emit<arith::CmpFOp>(predicate, lhs, rhs.like(lhs));
}

Num operator/(Operand lhs, Operand rhs) {
  auto [a, b] = unify(lhs, rhs);
  return a.emit<arith::DivFOp>(a, b);
}

Num isNormal(Num x) {
  auto type = cast<FloatType>(x.getElementType());
  APFloat least = APFloat::getSmallestNormalized(type.getFloatSemantics());
  Num size = abs(x);
  Num isLarge = compare(arith::CmpFPredicate::OGE, size,
                        x.constant(FloatAttr::get(type, least)));
  return isLarge & (size < kInfinity);
}

Num atMost(Num x, double limit) {
  Num bound = x.constant(limit);
  return select(bound < x, bound, x);
}

Num convert(Num x, Type element) {
  if (x.getElementType() == element)
    return x;
  if (element.getIntOrFloatBitWidth() >
      x.getElementType().getIntOrFloatBitWidth())
    return x.castTo<arith::ExtFOp>(element);
  return x.castTo<arith::TruncFOp>(element);
}

Num keepLeadingBits(Num x, int count) {
  Num bits = toBits(x);
  int dropped = x.getFractionBits() + 1 - count;
  return fromBits(bits & bits.integer(-(int64_t{1} << dropped)));
}

DoubleWord multiplyExactly(Num a, Num b) {
  Num product = a * b;
  return {product, a.emit<math::FmaOp>(a, b, -product)};
}

Num toBits(Num x) {
  unsigned width = x.getElementType().getIntOrFloatBitWidth();
  return x.castTo<arith::BitcastOp>(x.getBuilder().getIntegerType(width));
}

Num fromBits(Num bits) {
  Builder &b = bits.getBuilder();
  return bits.castTo<arith::BitcastOp>(
      bits.getElementType().isInteger(32) ? b.getF32Type() : b.getF64Type());
}

Num select(Num condition, Operand ifTrue, Operand ifFalse) {
  auto [a, b] = unify(ifTrue, ifFalse);
  return a.emit<arith::SelectOp>(condition, a, b);
}

Num branch(Num condition, function_ref<Num()> ifTrue,
           function_ref<Num()> ifFalse) {
  NumBuilder &builder = condition.getBuilder();
  Values results = builder.ifElse(
      condition, [&] { return Values{ifTrue()}; },
      [&] { return Values{ifFalse()}; });
  return {builder, results.front()};
}

Nums loopWhilePositive(const Nums &state,
                       function_ref<Nums(const Nums &)> step) {
  NumBuilder &b = state.front().getBuilder();
  auto wrap = [&](ValueRange values) {
    return llvm::map_to_vector<6>(values, [&](Value x) { return Num(b, x); });
  };
  Values initial(state.begin(), state.end());
  auto loop = scf::WhileOp::create(
      b, ValueRange(initial).getTypes(), initial,
      [&](OpBuilder &, Location, ValueRange values) {
        scf::ConditionOp::create(b, b.any(Num(b, values.back()) > 0), values);
      },
      [&](OpBuilder &, Location, ValueRange values) {
        scf::YieldOp::create(b, llvm::to_vector_of<Value>(step(wrap(values))));
      });
  return wrap(loop.getResults());
}

} // namespace mlir::kin::formula

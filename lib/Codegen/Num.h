//===- Num.h - Formulas that emit IR ----------------------------*- C++ -*-===//
//
// A routine is written once, as ordinary arithmetic on Num, and serves scalars
// and 1-D vectors alike. No op gets a fast-math flag, so LLVM rounds exactly
// where the formula does.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CODEGEN_NUM_H
#define KIN_CODEGEN_NUM_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <limits>

namespace mlir::kin::formula {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// `element`, in the shape of `type` if that has one.
inline Type withElementType(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}

/// Builds the code that replaces one op.
class NumBuilder : public Emitter {
public:
  explicit NumBuilder(Operation *op, Listener *listener = nullptr);

  /// The op's fast-math flags, for a formula to apply where they are safe.
  arith::FastMathFlags getFlags() const { return flags; }
  /// Whether the result of a math function may be 4 ULP off, rather than 1.
  bool isApproximate() const {
    return bitEnumContainsAny(flags, arith::FastMathFlags::afn);
  }

private:
  arith::FastMathFlags flags = arith::FastMathFlags::none;
};

/// A float, integer or boolean, in one lane or several.
class Num {
public:
  Num(NumBuilder &builder, Value value) : builder(&builder), value(value) {}

  NumBuilder &getBuilder() const { return *builder; }
  operator Value() const { return value; }
  Type getType() const { return value.getType(); }
  Type getElementType() const { return getElementTypeOrSelf(value); }
  bool isFloat() const { return isa<FloatType>(getElementType()); }
  bool isF32() const { return getElementType().isF32(); }
  /// The number of stored bits in a float's significand.
  int getFractionBits() const;
  int getExponentBias() const;

  /// A constant of this type.
  Num constant(double number) const;
  Num constant(TypedAttr number) const;
  Num integer(int64_t number) const {
    return {*builder, builder->integer(getType(), number)};
  }
  /// `2^exponent`, which may be beyond the range of a double.
  Num powerOfTwo(int exponent) const;

  /// Creates an op with one result.
  template <typename OpT, typename... Args>
  Num emit(Args &&...args) const {
    return {*builder, OpT::create(*builder, std::forward<Args>(args)...)};
  }

  /// Casts each lane to `element`, with the op `OpT`.
  template <typename OpT>
  Num castTo(Type element) const {
    return emit<OpT>(withElementType(getType(), element), value);
  }

private:
  NumBuilder *builder;
  Value value;
};

/// An operand that is a Num, or a literal that takes another operand's type.
class Operand {
public:
  Operand(Num num) : num(num) {}
  Operand(double literal) : literal(literal) {}

  const std::optional<Num> &getNum() const { return num; }
  Num like(Num other) const { return num ? *num : other.constant(literal); }

private:
  std::optional<Num> num;
  double literal = 0;
};

// Integers are signed, and comparisons with NaN are false.
Num operator+(Operand lhs, Operand rhs);
Num operator-(Operand lhs, Operand rhs);
Num operator*(Operand lhs, Operand rhs);
Num operator<(Operand lhs, Operand rhs);
Num operator>(Operand lhs, Operand rhs);
Num isEqual(Operand lhs, Operand rhs);

// Floats only.
Num compare(arith::CmpFPredicate predicate, Num lhs, Operand rhs);
Num operator/(Operand lhs, Operand rhs);
inline Num operator-(Num x) { return x.emit<arith::NegFOp>(x); }
inline Num abs(Num x) { return x.emit<math::AbsFOp>(x); }
inline Num sqrt(Num x) { return x.emit<math::SqrtOp>(x); }
inline Num copySign(Num magnitude, Num sign) {
  return sign.emit<math::CopySignOp>(magnitude, sign);
}
inline Num isNaN(Num x) { return compare(arith::CmpFPredicate::UNO, x, x); }
inline Num isInfinite(Num x) { return isEqual(abs(x), kInfinity); }
inline Num isFinite(Num x) { return abs(x) < kInfinity; }
Num isNormal(Num x);
/// The smaller of `x` and `limit`. NaN stays NaN.
Num atMost(Num x, double limit);
/// Rounds or extends to the float type `element`.
Num convert(Num x, Type element);
inline Num toF64(Num x) { return convert(x, x.getBuilder().getF64Type()); }
/// Clears all but the first `count` bits of the significand, so that products
/// of a few such numbers are exact.
Num keepLeadingBits(Num x, int count);

/// A number to twice the precision: a rounded result, and its error.
struct DoubleWord {
  Num high, low;
};
/// `a * b` and its rounding error, by a fused multiply-add.
DoubleWord multiplyExactly(Num a, Num b);

// Integers and booleans only. The right shift fills with zeros.
inline Num operator!(Num x) { return x.emit<arith::XOrIOp>(x, x.integer(-1)); }
inline Num operator&(Num lhs, Operand rhs) {
  return lhs.emit<arith::AndIOp>(lhs, rhs.like(lhs));
}
inline Num operator|(Num lhs, Operand rhs) {
  return lhs.emit<arith::OrIOp>(lhs, rhs.like(lhs));
}
inline Num operator<<(Num lhs, int count) {
  return lhs.emit<arith::ShLIOp>(lhs, lhs.integer(count));
}
inline Num operator>>(Num lhs, int count) {
  return lhs.emit<arith::ShRUIOp>(lhs, lhs.integer(count));
}

Num toBits(Num x);
Num fromBits(Num bits);
Num select(Num condition, Operand ifTrue, Operand ifFalse);

/// Like `select`, but computes only the side that a scalar `condition` takes.
Num branch(Num condition, function_ref<Num()> ifTrue,
           function_ref<Num()> ifFalse);

/// Replaces `state` with `step(state)` for as long as any lane of its last
/// entry is positive, and returns what it ends as.
using Nums = SmallVector<Num, 6>;
Nums loopWhilePositive(const Nums &state,
                       function_ref<Nums(const Nums &)> step);

} // namespace mlir::kin::formula

#endif // KIN_CODEGEN_NUM_H

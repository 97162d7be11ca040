//===- Num.h - Formulas that emit IR ----------------------------*- C++ -*-===//
//
// A routine is written once, as ordinary arithmetic on Num, and serves scalars
// and 1-D vectors alike. No op gets a fast-math flag, so LLVM rounds exactly
// where the formula does.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_MATHTOSLEEF_NUM_H
#define KIN_CONVERSION_MATHTOSLEEF_NUM_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

#include <limits>

namespace mlir::kin::hostmath {

class Sleef;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Where the code for one op goes, and what it may use.
struct Emitter {
  ImplicitLocOpBuilder builder;
  Sleef &sleef;
  /// Whether the result may be 4 ULP off, rather than 1.
  bool approximate;
};

/// A float, integer or boolean, in one lane or several.
class Num {
public:
  Num(Emitter &emitter, Value value) : emitter(&emitter), value(value) {}

  Emitter &getEmitter() const { return *emitter; }
  Value getValue() const { return value; }
  Type getElementType() const { return getElementTypeOrSelf(value); }
  bool isFloat() const { return isa<FloatType>(getElementType()); }
  bool isF32() const { return getElementType().isF32(); }
  /// The number of stored bits in a float's significand.
  int getFractionBits() const;
  int getExponentBias() const;
  /// This shape, with lanes of type `element`.
  Type getTypeWith(Type element) const;

  /// A constant of this type.
  Num constant(double number) const;
  Num constant(TypedAttr number) const;
  Num integer(int64_t number) const;

  /// Creates an op with one result.
  template <typename OpT, typename... Args>
  Num emit(Args &&...args) const {
    return {*emitter,
            OpT::create(emitter->builder, std::forward<Args>(args)...)};
  }

private:
  Emitter *emitter;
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
Num operator/(Operand lhs, Operand rhs);
Num operator-(Num x);
Num abs(Num x);
Num sqrt(Num x);
Num copySign(Num magnitude, Num sign);
Num isNaN(Num x);
/// `a * b + c`, with one rounding if the CPU can, and otherwise two.
Num mulAdd(Num a, Operand b, Operand c);
/// The smaller of `x` and `limit`. NaN stays NaN.
Num atMost(Num x, double limit);
/// Rounds or extends to the float type `element`.
Num convert(Num x, Type element);
Num toF64(Num x);
/// Clears all but the first `count` bits of the significand, so that products
/// of a few such numbers are exact.
Num keepLeadingBits(Num x, int count);

// Integers and booleans only. The right shift fills with zeros.
Num operator!(Num x);
Num operator&(Num lhs, Operand rhs);
Num operator|(Num lhs, Operand rhs);
Num operator<<(Num lhs, int count);
Num operator>>(Num lhs, int count);

Num toBits(Num x);
Num fromBits(Num bits);
Num select(Num condition, Operand ifTrue, Operand ifFalse);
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

#endif // KIN_CONVERSION_MATHTOSLEEF_NUM_H

//===- Polynomial.h - Exact sums of products of values ----------*- C++ -*-===//

#ifndef KIN_ANALYSIS_POLYNOMIAL_H
#define KIN_ANALYSIS_POLYNOMIAL_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/DynamicAPInt.h"

namespace mlir::kin {

using llvm::DynamicAPInt;

/// A polynomial over the integers, which never wraps. Its variables are integer
/// or index values of the program, read as signed.
class Polynomial {
public:
  struct Term {
    DynamicAPInt coefficient;
    /// Never empty. A power repeats its variable.
    SmallVector<Value, 2> factors;
  };

  Polynomial(int64_t constant = 0) : constant(constant) {}
  Polynomial(const DynamicAPInt &constant) : constant(constant) {}
  static Polynomial variable(Value value);

  const DynamicAPInt &getConstant() const { return constant; }
  ArrayRef<Term> getTerms() const { return terms; }
  bool isConstant() const { return terms.empty(); }
  bool operator==(const Polynomial &other) const;

  /// Each variable, as often as it occurs.
  SmallVector<Value> getVariables() const;

  /// What multiplies `x`, or nothing if there is a higher power of `x`.
  std::optional<Polynomial> getSlope(Value x) const;

  Polynomial substitute(Value x, const Polynomial &replacement) const;

  /// Nothing unless `divisor` divides every coefficient.
  std::optional<Polynomial> divide(const DynamicAPInt &divisor) const;

  friend Polynomial operator+(Polynomial left, const Polynomial &right);
  friend Polynomial operator*(const Polynomial &left, const Polynomial &right);

private:
  void add(const DynamicAPInt &coefficient, ArrayRef<Value> factors);

  DynamicAPInt constant;
  SmallVector<Term, 2> terms;
};

Polynomial operator+(Polynomial left, const Polynomial &right);
Polynomial operator*(const Polynomial &left, const Polynomial &right);
inline Polynomial operator-(const Polynomial &p) { return p * -1; }
inline Polynomial operator-(const Polynomial &left, const Polynomial &right) {
  return left + -right;
}

/// The width of an integer or index of up to 64 bits, and otherwise 0.
unsigned getIntegerWidth(Value value);

/// `value` as a constant or a variable, through the casts that keep its value.
Polynomial asPolynomial(Value value);

/// The sums and products that compute `value`, multiplied out. It equals the
/// value wherever it fits the value's type.
Polynomial expandPolynomial(Value value);

} // namespace mlir::kin

#endif // KIN_ANALYSIS_POLYNOMIAL_H

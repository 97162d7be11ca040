//===- Polynomial.cpp - Exact sums of products of values ------------------===//

#include "Analysis/Polynomial.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::kin;

/// The most ops that one value is expanded through. Squaring doubles a degree,
/// so a long chain could give a huge polynomial.
static constexpr int kMaxExpandedOps = 12;

Polynomial Polynomial::variable(Value value) {
  Polynomial p;
  p.add(DynamicAPInt(1), value);
  return p;
}

void Polynomial::add(const DynamicAPInt &coefficient, ArrayRef<Value> factors) {
  if (factors.empty()) {
    constant += coefficient;
    return;
  }
  // Terms keep the order that they came in, so that emitted code is repeatable.
  auto *same = llvm::find_if(terms, [&](const Term &term) {
    return std::ranges::is_permutation(term.factors, factors);
  });
  if (same == terms.end())
    same = &terms.emplace_back(DynamicAPInt(0), SmallVector<Value, 2>(factors));
  same->coefficient += coefficient;
  if (same->coefficient == 0)
    terms.erase(same);
}

Polynomial kin::operator+(Polynomial left, const Polynomial &right) {
  left.constant += right.constant;
  for (const Polynomial::Term &term : right.terms)
    left.add(term.coefficient, term.factors);
  return left;
}

Polynomial kin::operator*(const Polynomial &left, const Polynomial &right) {
  Polynomial product(left.constant * right.constant);
  for (const Polynomial::Term &term : right.terms)
    product.add(left.constant * term.coefficient, term.factors);
  for (const Polynomial::Term &term : left.terms) {
    product.add(term.coefficient * right.constant, term.factors);
    for (const Polynomial::Term &other : right.terms) {
      SmallVector<Value> factors = llvm::to_vector(term.factors);
      factors.append(other.factors);
      product.add(term.coefficient * other.coefficient, factors);
    }
  }
  return product;
}

bool Polynomial::operator==(const Polynomial &other) const {
  return constant == other.constant && (*this - other).isConstant();
}

SmallVector<Value> Polynomial::getVariables() const {
  SmallVector<Value> variables;
  for (const Term &term : terms)
    variables.append(term.factors);
  return variables;
}

std::optional<Polynomial> Polynomial::getSlope(Value x) const {
  Polynomial slope;
  for (Term term : terms) {
    int64_t power = llvm::count(term.factors, x);
    if (power > 1)
      return std::nullopt;
    llvm::erase(term.factors, x);
    if (power == 1)
      slope.add(term.coefficient, term.factors);
  }
  return slope;
}

Polynomial Polynomial::substitute(Value x,
                                  const Polynomial &replacement) const {
  Polynomial sum(constant);
  for (const Term &term : terms) {
    Polynomial product(term.coefficient);
    for (Value factor : term.factors)
      product = product * (factor == x ? replacement : variable(factor));
    sum = sum + product;
  }
  return sum;
}

std::optional<Polynomial>
Polynomial::divide(const DynamicAPInt &divisor) const {
  Polynomial quotient(constant / divisor);
  for (const Term &term : terms)
    quotient.add(term.coefficient / divisor, term.factors);
  if (quotient * divisor == *this)
    return quotient;
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// From the program
//===----------------------------------------------------------------------===//

unsigned kin::getIntegerWidth(Value value) {
  if (value.getType().isIndex())
    return IndexType::kInternalStorageBitWidth;
  auto type = dyn_cast<IntegerType>(value.getType());
  return type && type.getWidth() <= 64 ? type.getWidth() : 0;
}

static Value stripExtensions(Value value) {
  while (isa_and_present<arith::ExtSIOp, arith::IndexCastOp>(
      value.getDefiningOp())) {
    Value source = value.getDefiningOp()->getOperand(0);
    if (!getIntegerWidth(source) ||
        getIntegerWidth(source) > getIntegerWidth(value))
      break;
    value = source;
  }
  return value;
}

Polynomial kin::asPolynomial(Value value) {
  value = stripExtensions(value);
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return constant.getSExtValue();
  return Polynomial::variable(value);
}

/// A polynomial that equals `value` modulo 2^`width`.
static Polynomial expandModulo(Value value, unsigned width, int &budget) {
  value = stripExtensions(value);
  Operation *op = value.getDefiningOp();
  if (!op || getIntegerWidth(value) < width || budget == 0)
    return asPolynomial(value);
  if (isa<arith::TruncIOp, arith::IndexCastOp>(op) &&
      getIntegerWidth(op->getOperand(0)))
    return expandModulo(op->getOperand(0), width, budget);
  APInt count;
  bool isShift = isa<arith::ShLIOp>(op) &&
                 matchPattern(op->getOperand(1), m_ConstantInt(&count)) &&
                 count.ult(std::min(width, 63U));
  if (!isShift && !isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return asPolynomial(value);

  --budget;
  Polynomial left = expandModulo(op->getOperand(0), width, budget);
  if (isShift)
    return left * (int64_t{1} << count.getZExtValue());
  Polynomial right = expandModulo(op->getOperand(1), width, budget);
  if (isa<arith::MulIOp>(op))
    return left * right;
  return isa<arith::AddIOp>(op) ? left + right : left - right;
}

Polynomial kin::expandPolynomial(Value value) {
  int budget = kMaxExpandedOps;
  return expandModulo(value, getIntegerWidth(stripExtensions(value)), budget);
}

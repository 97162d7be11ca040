//===- Ranges.cpp - The search for a proof --------------------------------===//

#include "Analysis/Ranges.h"

#include "Analysis/LoopAccesses.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

/// The eliminations that one prover may try, since the search is exponential.
static constexpr int kMaxSteps = 500;
static constexpr unsigned kMaxConditionDepth = 6;

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

bool Ranges::isInvariant(Value value) const {
  return scope && isDefinedOutside(value, scope);
}

void Ranges::assume(const Assumptions &more) { assumptions.append(more); }

/// How deeply `block` is nested, and its number in its region.
std::pair<unsigned, unsigned> Ranges::getPosition(Block *block) {
  if (!positions.contains(block)) {
    Block *outer = block->getParentOp()->getBlock();
    unsigned depth = outer ? getPosition(outer).first + 1 : 0;
    for (auto [number, sibling] : llvm::enumerate(*block->getParent()))
      positions[&sibling] = {depth, number};
  }
  return positions.at(block);
}

Value Ranges::getLatest(const Polynomial &p) {
  // Both reach one point, so the deeper is the later.
  auto isEarlier = [&](Value a, Value b) {
    if (a.getParentBlock() != b.getParentBlock())
      return getPosition(a.getParentBlock()) < getPosition(b.getParentBlock());
    Operation *first = a.getDefiningOp(), *second = b.getDefiningOp();
    if (!first && !second)
      return cast<BlockArgument>(a).getArgNumber() <
             cast<BlockArgument>(b).getArgNumber();
    return !first || (second && first->isBeforeInBlock(second));
  };
  Value latest;
  for (const Polynomial::Term &term : p.getTerms())
    for (Value factor : term.factors)
      if (!latest || isEarlier(latest, factor))
        latest = factor;
  return latest;
}

//===----------------------------------------------------------------------===//
// Bounds
//===----------------------------------------------------------------------===//

Prover::Prover(Ranges &ranges, Block *where, Assumptions *made)
    : ranges(ranges), where(where), made(made), budget(kMaxSteps) {
  for (const Clause &clause : ranges.assumptions.clauses)
    if (clause.size() == 1)
      facts.push_back({clause.front()});
  facts.append(ranges.getFacts(where));
}

bool Prover::tryEach(size_t count, function_ref<bool(size_t)> attempt) {
  if (!made)
    return llvm::any_of(llvm::seq(count), attempt);
  Assumptions before = std::move(*made);
  std::optional<Assumptions> needed;
  for (size_t number : llvm::seq(count)) {
    *made = {};
    if (!attempt(number))
      continue;
    if (needed)
      needed->addAlternative(*made);
    else
      needed = *made;
    if (needed->clauses.empty())
      break;
  }
  *made = std::move(before);
  if (needed)
    made->append(*needed);
  return needed.has_value();
}

static Polynomial getHighest(Value value) {
  return llvm::maxIntN(getIntegerWidth(value));
}

bool Prover::splitCases(const Polynomial &p, Value x,
                        const Definition &definition,
                        function_ref<bool(const Polynomial &)> proceed) {
  llvm::SaveAndRestore inCase(numCases, numCases + 1);
  for (auto [number, value] : llvm::enumerate(definition.cases)) {
    llvm::SaveAndRestore known(facts);
    if (definition.condition) {
      llvm::SaveAndRestore<Assumptions *> proving(made, nullptr);
      if (holds(definition.condition, /*expected=*/number != 0))
        continue;
      ranges.addCondition(definition.condition, number == 0, where, facts);
    }
    if (!proceed(p.substitute(x, asPolynomial(value))))
      return false;
  }
  return true;
}

/// Gives `proceed` lower bounds of `p` that are free of `x`.
bool Prover::eliminate(const Polynomial &p, Value x,
                       function_ref<bool(const Polynomial &)> proceed) {
  Definition definition = define(x);
  Polynomial variable = Polynomial::variable(x);

  // If p = s*x + r and a fact is c*x + q, with s/c >= 0, then p is at least
  // p - (s/c)*fact.
  std::optional<Polynomial> slope = p.getSlope(x);
  Facts usable;
  for (const Fact &fact : llvm::reverse(facts))
    if (slope && ranges.getLatest(fact.nonNegative) == x)
      usable.push_back(fact);
  if (slope)
    usable.append(definition.facts);
  auto applyFact = [&](const Fact &fact) {
    std::optional<Polynomial> own = fact.nonNegative.getSlope(x);
    std::optional<Polynomial> ratio = own && own->isConstant()
                                          ? slope->divide(own->getConstant())
                                          : std::nullopt;
    // As where a quotient is multiplied by its divisor.
    if (own == slope)
      ratio = 1;
    return ratio && isNonNegative(*ratio) &&
           llvm::all_of(fact.unwrapped,
                        [&](Value value) { return isUnwrapped(value); }) &&
           proceed(p - *ratio * fact.nonNegative);
  };

  Polynomial expanded = expandPolynomial(x);
  auto attempt = [&](size_t number) {
    if (number < usable.size())
      return applyFact(usable[number]);
    if (expanded != variable)
      return isUnwrapped(x) && proceed(p.substitute(x, expanded));
    return !definition.cases.empty() && splitCases(p, x, definition, proceed);
  };
  if (tryEach(usable.size() + 1, attempt))
    return true;

  // The limits of a type are seldom reached, so they would make a poor test.
  // Only those of a narrow one may join assumptions against overflow.
  Polynomial highest = getHighest(x);
  if (x.getDefiningOp<arith::ExtUIOp>() ||
      x.getDefiningOp<arith::IndexCastUIOp>())
    if (unsigned width = getIntegerWidth(x.getDefiningOp()->getOperand(0));
        width > 0 && width < getIntegerWidth(x))
      highest = static_cast<int64_t>(llvm::maxUIntN(width));
  Facts limits = {{highest - variable}, {variable + getHighest(x) + 1}};
  return slope && tryEach(limits.size(), [&](size_t number) {
           return applyFact(limits[number]) && (!made || made->clauses.empty());
         });
}

bool Prover::findLowerBounds(const Polynomial &p,
                             function_ref<bool(Value)> keeps,
                             function_ref<bool(const Polynomial &)> accept) {
  Value x = ranges.getLatest(p);
  if (llvm::all_of(p.getVariables(), keeps))
    return tryEach(1, [&](size_t) { return accept(p); });
  return --budget >= 0 && eliminate(p, x, [&](const Polynomial &bound) {
    return findLowerBounds(bound, keeps, accept);
  });
}

bool Prover::isProven(const Polynomial &p) {
  llvm::SaveAndRestore<Assumptions *> proving(made, nullptr);
  return findLowerBounds(
      p, [](Value) { return false; },
      [](const Polynomial &bound) { return bound.getConstant() >= 0; });
}

bool Prover::isNonNegative(const Polynomial &p) {
  if (p.isConstant())
    return p.getConstant() >= 0;
  if (!made)
    return isProven(p);
  return findLowerBounds(
      p, [&](Value x) { return ranges.isInvariant(x); },
      [&](const Polynomial &bound) {
        return isProven(bound) || (!bound.isConstant() &&
                                   !isProven(-bound - 1) && made->add(bound));
      });
}

bool Prover::isUnwrapped(Value value) {
  Polynomial p = expandPolynomial(value), own = asPolynomial(value);
  if (p == own)
    return true;
  value = own.getVariables().front();
  Polynomial highest = getHighest(value);
  auto fits = [&] {
    return isNonNegative(highest - p) && isNonNegative(p + highest + 1);
  };

  // A proof that leads back to the value finds false here.
  auto [known, isNew] = ranges.unwrapped.try_emplace({value, where}, false);
  if (known->second)
    return true;
  if (isNew) {
    bool isKnown = Prover(ranges, where).isNonNegative(highest - p) &&
                   Prover(ranges, where).isNonNegative(p + highest + 1);
    ranges.unwrapped[{value, where}] = isKnown;
    if (isKnown)
      return true;
  }
  if ((!made && numCases == 0) || llvm::is_contained(unwrapping, value))
    return false;
  unwrapping.push_back(value);
  bool found = tryEach(1, [&](size_t) { return fits(); });
  unwrapping.pop_back();
  return found;
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

bool Prover::compares(Operation *comparison, bool expected) {
  auto op = cast<arith::CmpIOp>(comparison);
  Predicate predicate =
      expected ? op.getPredicate() : arith::invertPredicate(op.getPredicate());
  Polynomial left = asPolynomial(op.getLhs()),
             right = asPolynomial(op.getRhs());
  auto isOrdered = [&](const Polynomial &low, const Polynomial &high,
                       int64_t gap, bool isUnsigned) {
    return (!isUnsigned || isNonNegative(low)) &&
           isNonNegative(high - low - gap);
  };
  bool isUnsigned = predicate >= Predicate::ult;
  switch (predicate) {
  case Predicate::eq:
    return isProven(left - right) && isProven(right - left);
  case Predicate::ne:
    return isProven(left - right - 1) || isProven(right - left - 1) ||
           (made && isNonNegative(left - right - 1));
  case Predicate::slt:
  case Predicate::ult:
    return isOrdered(left, right, 1, isUnsigned);
  case Predicate::sle:
  case Predicate::ule:
    return isOrdered(left, right, 0, isUnsigned);
  case Predicate::sgt:
  case Predicate::ugt:
    return isOrdered(right, left, 1, isUnsigned);
  default:
    return isOrdered(right, left, 0, isUnsigned);
  }
}

bool Prover::holds(Value condition, bool expected, unsigned depth) {
  if (APInt constant; matchPattern(condition, m_ConstantInt(&constant)))
    return constant.getBoolValue() == expected;
  Operation *op = condition.getDefiningOp();
  if (!op || depth > kMaxConditionDepth || !condition.getType().isInteger(1))
    return false;
  auto operandIs = [&](size_t number, bool value) {
    return holds(op->getOperand(number), value, depth + 1);
  };
  return tryEach(1, [&](size_t) {
    if (isa<arith::CmpIOp>(op))
      return getIntegerWidth(op->getOperand(0)) > 0 && compares(op, expected);
    if (isa<arith::XOrIOp>(op))
      return matchPattern(op->getOperand(1), m_One()) &&
             operandIs(0, !expected);
    if (isa<arith::SelectOp>(op))
      return (operandIs(1, expected) && operandIs(2, expected)) ||
             (operandIs(0, true) && operandIs(1, expected)) ||
             (operandIs(0, false) && operandIs(2, expected));
    if (!isa<arith::AndIOp, arith::OrIOp>(op))
      return false;
    if (isa<arith::AndIOp>(op) == expected)
      return operandIs(0, expected) && operandIs(1, expected);
    return tryEach(2, [&](size_t side) { return operandIs(side, expected); });
  });
}

bool kin::hasSignedIndex(scf::ForOp loop) {
  return !loop.getUnsignedCmp() && loop.getInductionVar().getType().isIndex();
}

bool kin::spansAtMost(scf::ForOp loop, int64_t span, Ranges &ranges) {
  return Prover(ranges, loop->getBlock())
      .isNonNegative(asPolynomial(loop.getLowerBound()) + span -
                     asPolynomial(loop.getUpperBound()));
}

std::optional<std::pair<Value, Value>> kin::matchWrappedIndex(Value position) {
  auto select = position.getDefiningOp<arith::SelectOp>();
  if (!select || !position.getType().isIndex())
    return std::nullopt;
  Value index = select.getFalseValue();
  auto isNegative = select.getCondition().getDefiningOp<arith::CmpIOp>();
  auto sum = select.getTrueValue().getDefiningOp<arith::AddIOp>();
  if (!isNegative || !sum || isNegative.getPredicate() != Predicate::slt ||
      isNegative.getLhs() != index ||
      !matchPattern(isNegative.getRhs(), m_Zero()) ||
      !llvm::is_contained(sum->getOperands(), index))
    return std::nullopt;
  return {{index, sum.getLhs() == index ? sum.getRhs() : sum.getLhs()}};
}

//===- RangeFacts.cpp - What branches, loops and ops say ------------------===//

#include "Analysis/Ranges.h"

#include "kin/Dialect/CPU/CPU.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

static constexpr unsigned kMaxConditionDepth = 32;
/// Only the innermost are kept, so that a deep nest takes linear time.
static constexpr size_t kMaxFacts = 96;

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

/// Adds that `low + gap <= high`, of the values and of what they are made of.
static void addOrder(Value low, Value high, int64_t gap, Facts &known) {
  Polynomial plain = asPolynomial(high) - asPolynomial(low) - gap;
  Polynomial expanded = expandPolynomial(high) - expandPolynomial(low) - gap;
  if (expanded != plain && !expanded.isConstant())
    known.push_back({expanded, {low, high}});
  known.push_back({plain});
}

void Ranges::addCondition(Value condition, bool holds, Block *where,
                          Facts &known, unsigned depth) {
  Operation *op = condition.getDefiningOp();
  if (!op || depth > kMaxConditionDepth || known.size() > 2 * kMaxFacts)
    return;
  auto add = [&](Value part, bool value) {
    addCondition(part, value, where, known, depth + 1);
  };
  auto isOpposite = [&](Value part) {
    return holds ? matchPattern(part, m_Zero()) : matchPattern(part, m_One());
  };
  if (isa<arith::XOrIOp>(op) && matchPattern(op->getOperand(1), m_One()))
    add(op->getOperand(0), !holds);
  if (holds ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op))
    for (Value operand : op->getOperands())
      add(operand, holds);
  for (unsigned side : {0, 1}) {
    // Python's `and` and `or` give a constant on one side.
    if (isa<arith::SelectOp>(op) && isOpposite(op->getOperand(2 - side))) {
      add(op->getOperand(0), side == 0);
      add(op->getOperand(1 + side), holds);
    }
    if (auto branch = dyn_cast<scf::IfOp>(op);
        branch && isOpposite(op->getRegion(1 - side).front().back().getOperand(
                      cast<OpResult>(condition).getResultNumber())))
      add(branch.getCondition(), side == 0);
  }

  auto comparison = dyn_cast<arith::CmpIOp>(op);
  if (!comparison || !getIntegerWidth(comparison.getLhs()))
    return;
  Predicate predicate = comparison.getPredicate();
  predicate = holds ? predicate : arith::invertPredicate(predicate);
  Value low = comparison.getLhs(), high = comparison.getRhs();
  auto isOneOf = [&](std::initializer_list<Predicate> predicates) {
    return llvm::is_contained(predicates, predicate);
  };
  if (isOneOf({Predicate::sgt, Predicate::sge, Predicate::ugt, Predicate::uge}))
    std::swap(low, high);
  auto isProven = [&](const Polynomial &p) {
    return Prover(*this, where).isNonNegative(p);
  };
  if (predicate == Predicate::ne) {
    // It says something only of an end of a range, as `i != 0` does.
    if (!isProven(asPolynomial(high) - asPolynomial(low)))
      std::swap(low, high);
    if (!isProven(asPolynomial(high) - asPolynomial(low)))
      return;
  } else if (predicate == Predicate::eq) {
    addOrder(high, low, 0, known);
  } else if (predicate >= Predicate::ult) {
    if (!isProven(asPolynomial(high)))
      return;
    known.push_back({asPolynomial(low)});
  }
  addOrder(low, high,
           isOneOf({Predicate::ne, Predicate::slt, Predicate::sgt,
                    Predicate::ult, Predicate::ugt}),
           known);
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static void addCounter(Value counter, const Polynomial &begin, Value end,
                       Facts &known) {
  if (!getIntegerWidth(counter))
    return;
  Polynomial i = asPolynomial(counter), last = asPolynomial(end) - 1;
  known.append({{last - begin}, {i - begin}, {last - i}});
}

/// The body knows what the condition says of the values that it is passed. A
/// variable that only rises, or only falls, stays on one side of its start.
void Ranges::addWhileFacts(Block *block, Facts &known) {
  auto loop = cast<scf::WhileOp>(block->getParentOp());
  Block *before = loop.getBeforeBody(), *after = loop.getAfterBody();
  scf::ConditionOp exit = loop.getConditionOp();
  auto isHidden = [&](Value value) { return value.getParentBlock() == before; };
  if (block == after) {
    Facts tested;
    addCondition(exit.getCondition(), true, loop->getBlock(), tested);
    for (Fact &fact : tested) {
      for (auto [passed, own] :
           llvm::zip_equal(exit.getArgs(), after->getArguments()))
        if (isHidden(passed) && getIntegerWidth(passed))
          fact.nonNegative =
              fact.nonNegative.substitute(passed, asPolynomial(own));
      llvm::erase_if(fact.unwrapped, [](Value value) {
        return expandPolynomial(value) == asPolynomial(value);
      });
      if (llvm::none_of(fact.nonNegative.getVariables(), isHidden) &&
          llvm::none_of(fact.unwrapped, isHidden))
        known.push_back(fact);
    }
    ownFacts[after] = known;
  }

  for (auto [passed, own] :
       llvm::zip_equal(exit.getArgs(), after->getArguments())) {
    auto variable = dyn_cast<BlockArgument>(passed);
    if (!variable || !isHidden(variable) || !getIntegerWidth(variable))
      continue;
    unsigned number = variable.getArgNumber();
    Polynomial change =
        asPolynomial(loop.getYieldOp().getOperand(number)) - asPolynomial(own);
    Polynomial travelled = asPolynomial(block == after ? own : variable) -
                           asPolynomial(loop.getInits()[number]);
    for (int64_t sign : {1, -1})
      if (Prover(*this, after).isNonNegative(change * sign))
        known.push_back({travelled * sign});
  }
}

void Ranges::addOwnFacts(Block *block, Facts &known) {
  llvm::TypeSwitch<Operation *>(block->getParentOp())
      .Case([&](scf::IfOp op) {
        addCondition(op.getCondition(), block == op.thenBlock(), op->getBlock(),
                     known);
      })
      .Case([&](scf::WhileOp) { addWhileFacts(block, known); })
      .Case([&](scf::ForOp op) {
        if (!op.getUnsignedCmp() && getIntegerWidth(op.getInductionVar()))
          addCounter(op.getInductionVar(), asPolynomial(op.getLowerBound()),
                     op.getUpperBound(), known);
      })
      .Case([&](scf::ParallelOp op) {
        for (auto [i, begin, end] : llvm::zip_equal(
                 op.getInductionVars(), op.getLowerBound(), op.getUpperBound()))
          addCounter(i, asPolynomial(begin), end, known);
      })
      .Case([&](cpu::SimdOp op) {
        for (auto [i, end] :
             llvm::zip_equal(block->getArguments(), op.getEnds()))
          addCounter(i,
                     i == block->getArguments().back()
                         ? asPolynomial(op.getBegin())
                         : 0,
                     end, known);
      });
}

Facts Ranges::getFacts(Block *block) {
  Facts innermostFirst;
  for (; block && innermostFirst.size() < kMaxFacts;
       block = block->getParentOp()->getBlock()) {
    if (ownFacts.try_emplace(block).second) {
      Facts own;
      addOwnFacts(block, own);
      ownFacts[block] = std::move(own);
    }
    llvm::append_range(innermostFirst, llvm::reverse(ownFacts.at(block)));
  }
  return Facts(llvm::reverse(innermostFirst));
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

void Prover::defineQuotient(Value x, Facts &known) {
  Operation *op = x.getDefiningOp();
  Polynomial q = asPolynomial(x), dividend = asPolynomial(op->getOperand(0)),
             divisor = asPolynomial(op->getOperand(1));
  if (isa<arith::ShRSIOp, arith::ShRUIOp>(op)) {
    if (!divisor.isConstant() || divisor.getConstant() < 0 ||
        divisor.getConstant() >= std::min(getIntegerWidth(x), 63U))
      return;
    auto count = static_cast<int64_t>(divisor.getConstant());
    divisor = int64_t{1} << count;
    if (isa<arith::ShRUIOp>(op) && count > 0) {
      uint64_t highest = llvm::maxUIntN(getIntegerWidth(x)) >> count;
      known.append({{q}, {static_cast<int64_t>(highest) - q}});
    }
  }
  if (!isProven(divisor - 1))
    return;
  bool isPositive = isProven(dividend);
  if (isPositive || isa<arith::FloorDivSIOp, arith::ShRSIOp>(op))
    known.append(
        {{dividend - q * divisor}, {q * divisor + divisor - 1 - dividend}});
  if (isPositive)
    known.append({{q}, {dividend - q}});
}

void Prover::defineRemainder(Value x, Facts &known) {
  Operation *op = x.getDefiningOp();
  Polynomial r = asPolynomial(x), dividend = asPolynomial(op->getOperand(0)),
             divisor = asPolynomial(op->getOperand(1));
  bool isPositive = isProven(dividend);
  if (isProven(divisor - 1)) {
    known.push_back({divisor - 1 - r});
    known.push_back(
        {isPositive || isa<arith::RemUIOp>(op) ? r : r + divisor - 1});
  }
  if (isPositive)
    known.append({{r}, {dividend - r}});
}

Prover::Definition Prover::define(Value x) {
  Definition definition;
  Facts &known = definition.facts;
  Operation *op = x.getDefiningOp();
  if (!op)
    return definition;
  Polynomial self = asPolynomial(x);
  auto addBounds = [&](int64_t sign) {
    for (Value operand : op->getOperands())
      known.push_back({(self - asPolynomial(operand)) * sign});
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case<memref::DimOp, IdOp, RangeOp>(
          [&](auto) { known.push_back({self}); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>([&](auto extension) {
        unsigned width = getIntegerWidth(extension.getIn());
        if (width > 0 && width < getIntegerWidth(x))
          known.push_back({self});
        if (width > 0 && width <= getIntegerWidth(x) &&
            (width == getIntegerWidth(x) ||
             isProven(asPolynomial(extension.getIn()))))
          definition.cases = {extension.getIn()};
      })
      .Case([&](arith::SelectOp select) {
        definition.cases = {select.getTrueValue(), select.getFalseValue()};
        definition.condition = select.getCondition();
      })
      .Case<arith::MinSIOp, arith::MaxSIOp>([&](auto) {
        addBounds(isa<arith::MinSIOp>(op) ? -1 : 1);
        definition.cases = op->getOperands();
      })
      .Case<arith::MinUIOp, arith::AndIOp>([&](auto) {
        for (Value operand : op->getOperands())
          if (isProven(asPolynomial(operand)))
            known.append({{self}, {asPolynomial(operand) - self}});
      })
      .Case<arith::OrIOp, arith::XOrIOp, arith::MaxUIOp>([&](auto) {
        Polynomial left = asPolynomial(op->getOperand(0)),
                   right = asPolynomial(op->getOperand(1));
        if (isProven(left) && isProven(right))
          known.append({{self}, {left + right - self}});
      })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp, arith::ShRSIOp,
            arith::ShRUIOp>([&](auto) { defineQuotient(x, known); })
      .Case<arith::RemSIOp, arith::RemUIOp>(
          [&](auto) { defineRemainder(x, known); });
  return definition;
}

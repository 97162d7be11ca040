//===- RangeFolds.cpp - Removes what ranges decide ------------------------===//

#include "Transforms/Simplify/RangeFolds.h"

#include "Codegen/HostCode.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-simplify"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumChecksRemoved, "Checks that ranges decide");

namespace {
/// What a proof may take for granted.
enum class Trust : uint8_t { Nothing, Mild, Anything };

struct RangeFolder {
  bool prove(Operation *at, Trust trust, function_ref<bool(Prover &)> goal);
  void commit(Assumptions made, Operation *at);
  std::optional<bool> decide(Value condition, Operation *at);
  bool isDecided(CheckOp check);
  void fold(arith::SelectOp select);
  void fold(CheckOp check);
  void foldDivision(Operation *op);
  void widen(Operation *extension);

  Ranges &ranges;
  /// The checks so far of each condition.
  DenseMap<Value, SmallVector<Block *, 1>> checked{};
};
} // namespace

/// As a signed number, true is -1.
static Polynomial isEqualTo(Value condition, bool expected) {
  Polynomial flag = asPolynomial(condition);
  return expected ? -flag - 1 : flag;
}

/// An assumption need not hold if an invariant branch keeps `at` from running,
/// as when an array is used only if a flag is set.
void RangeFolder::commit(Assumptions made, Operation *at) {
  for (; at != ranges.getScope() && !made.clauses.empty();
       at = at->getParentOp())
    if (auto branch = dyn_cast<scf::IfOp>(at->getParentOp());
        branch && ranges.isInvariant(branch.getCondition()))
      for (Clause &clause : made.clauses)
        clause.push_back(isEqualTo(branch.getCondition(),
                                   at->getBlock() != branch.thenBlock()));
  ranges.assume(made);
}

bool RangeFolder::prove(Operation *at, Trust trust,
                        function_ref<bool(Prover &)> goal) {
  if (Prover exact(ranges, at->getBlock()); goal(exact))
    return true;
  if (trust == Trust::Nothing || !ranges.getScope())
    return false;
  Assumptions made;
  Prover prover(ranges, at->getBlock(), &made);
  if (!goal(prover) || (trust == Trust::Mild && !made.areMild()))
    return false;
  commit(made, at);
  return true;
}

std::optional<bool> RangeFolder::decide(Value condition, Operation *at) {
  if (condition.getDefiningOp<arith::CmpFOp>())
    return std::nullopt;
  for (bool value : {true, false})
    if (Prover(ranges, at->getBlock()).holds(condition, value))
      return value;
  return std::nullopt;
}

void RangeFolder::fold(arith::SelectOp select) {
  // Few loops mean to count from the end of an array.
  if (auto wrapped = matchWrappedIndex(select);
      wrapped && prove(select, Trust::Anything, [&](Prover &prover) {
        return prover.isNonNegative(wrapped->first);
      }))
    return select.replaceAllUsesWith(wrapped->first);
  if (std::optional<bool> value = decide(select.getCondition(), select))
    select.replaceAllUsesWith(select.getOperand(*value ? 1 : 2));
}

bool RangeFolder::isDecided(CheckOp check) {
  Value condition = check.getCondition();
  auto holds = [&](Prover &prover) { return prover.holds(condition); };
  bool isIndex = check.getCode() == ErrorCode::OutOfBounds;
  if (!ranges.isInvariant(condition))
    return prove(check,
                 isIndex || check.getCode() == ErrorCode::Overflow
                     ? Trust::Anything
                     : Trust::Mild,
                 holds);

  // That a divisor is positive says more than that it is not zero.
  bool isDivision = check.getCode() == ErrorCode::DivisionByZero;
  if (prove(check, isDivision ? Trust::Mild : Trust::Nothing, holds))
    return true;
  // The condition of a `raise` is that of the branch around it.
  if (matchPattern(condition, m_Zero()) ||
      (check.getCode() == ErrorCode::Assertion &&
       check->getParentOp() != ranges.getScope()))
    return false;
  commit({.clauses = {{isEqualTo(condition, true)}}, .limits = {}}, check);
  return true;
}

void RangeFolder::fold(CheckOp check) {
  SmallVector<Block *, 1> &earlier = checked[check.getCondition()];
  bool isRepeated = llvm::any_of(earlier, [&](Block *block) {
    return block->findAncestorOpInBlock(*check);
  });
  if (!isRepeated && !isDecided(check))
    return earlier.push_back(check->getBlock());
  ++NumChecksRemoved;
  LLVM_DEBUG(llvm::dbgs() << check.getLoc() << ": the check cannot fail\n");
  check.erase();
}

/// Unsigned division is cheaper, and a remainder such as `(i + 1) % n` takes at
/// most one subtraction.
void RangeFolder::foldDivision(Operation *op) {
  Value x = op->getOperand(0), y = op->getOperand(1);
  if (!getIntegerWidth(x))
    return;
  Polynomial dividend = asPolynomial(x), divisor = asPolynomial(y);
  Emitter b(op);
  bool isRemainder = isa<arith::RemSIOp, arith::RemUIOp>(op);
  Polynomial lowest = isa<arith::RemUIOp>(op) ? 0 : 1 - divisor;
  Value result;
  if (isRemainder && prove(op, Trust::Mild, [&](Prover &prover) {
        return prover.isNonNegative(divisor - 1) &&
               prover.isNonNegative(divisor * 2 - 1 - dividend) &&
               prover.isNonNegative(dividend - lowest);
      }))
    result = b.select(b.less(x, y), x, b.sub(x, y));
  else if (!isa<arith::RemUIOp>(op) &&
           prove(op, Trust::Nothing, [&](Prover &prover) {
             return prover.isNonNegative(divisor - 1) &&
                    prover.isNonNegative(dividend);
           }))
    result = isRemainder ? b.rem(x, y) : b.div(x, y);
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
}

/// Computes a subscript such as `i - 1` in its wider type, if the narrow one
/// does not overflow. Only then are the lanes' elements known to be adjacent.
void RangeFolder::widen(Operation *extension) {
  Value narrow = extension->getOperand(0), wide = extension->getResult(0);
  if (!wide.getType().isIndex() || !getIntegerWidth(narrow) ||
      getIntegerWidth(narrow) >= getIntegerWidth(wide))
    return;
  Polynomial p = expandPolynomial(narrow);
  auto isWide = [&](Value x) { return x.getType() == wide.getType(); };
  if (llvm::none_of(p.getVariables(), isWide) ||
      !prove(extension, Trust::Anything,
             [&](Prover &prover) { return prover.isUnwrapped(narrow); }))
    return;
  Emitter b(extension);
  wide.replaceAllUsesWith(emitPolynomial(b, p));
}

Value kin::emitPolynomial(Emitter &b, const Polynomial &p) {
  auto wrap = [&](const DynamicAPInt &number) {
    DynamicAPInt half = -DynamicAPInt(INT64_MIN);
    return b.index(static_cast<int64_t>(mod(number + half, half * 2) - half));
  };
  Value sum = wrap(p.getConstant());
  for (const Polynomial::Term &term : p.getTerms()) {
    Value product = wrap(term.coefficient);
    for (Value factor : term.factors)
      product = b.mul(b.castInteger(factor, b.getIndexType()), product);
    sum = b.add(product, sum);
  }
  return sum;
}

bool kin::hasIndexTests(Operation *root) {
  return containsOpIf(*root, [](Operation *op) {
    auto check = dyn_cast<CheckOp>(op);
    return check ? check.getCode() == ErrorCode::OutOfBounds
                 : isa<arith::SelectOp>(op) &&
                       matchWrappedIndex(op->getResult(0));
  });
}

void kin::foldRanges(Operation *root, Ranges &ranges) {
  RangeFolder folder{ranges};
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<CheckOp, scf::IfOp>(op) || !op->use_empty())
      ops.push_back(op);
  });
  for (Operation *op : ops)
    llvm::TypeSwitch<Operation *>(op)
        .Case<arith::SelectOp, CheckOp>([&](auto each) { folder.fold(each); })
        .Case([&](scf::IfOp branch) {
          if (auto value = folder.decide(branch.getCondition(), branch))
            branch.getConditionMutable().assign(Emitter(op).boolean(*value));
        })
        .Case([&](arith::IndexCastOp) { folder.widen(op); })
        .Case<arith::DivSIOp, arith::FloorDivSIOp, arith::RemSIOp,
              arith::RemUIOp>([&](auto) { folder.foldDivision(op); });
}

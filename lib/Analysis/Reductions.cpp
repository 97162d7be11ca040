//===- Reductions.cpp - Updates that may be regrouped ---------------------===//

#include "Analysis/Reductions.h"

#include "Analysis/ViewSources.h"
#include "mlir/Analysis/SliceWalk.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;

/// How the user of `total` adds a term to it.
static std::optional<ReductionKind> getKind(OpOperand &total, bool regroups) {
  Operation *op = total.getOwner();
  bool isSubtracted =
      isa<arith::SubIOp, arith::SubFOp>(op) && total.getOperandNumber() > 0;
  if (isSubtracted || !total.get().getType().isIntOrIndexOrFloat())
    return std::nullopt;
  if (!regroups && isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op) &&
      !bitEnumContainsAll(cast<arith::ArithFastMathInterface>(op)
                              .getFastMathFlagsAttr()
                              .getValue(),
                          arith::FastMathFlags::reassoc))
    return std::nullopt;
  // Another grouping may overflow where this one does not.
  if (auto promise = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
      promise && (promise.hasNoSignedWrap() || promise.hasNoUnsignedWrap()))
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<ReductionKind>>(op)
      .Case<arith::AddIOp, arith::SubIOp>(
          [](auto) { return ReductionKind::addi; })
      .Case<arith::AddFOp, arith::SubFOp>(
          [](auto) { return ReductionKind::addf; })
      .Case([](arith::MulIOp) { return ReductionKind::muli; })
      .Case([](arith::MulFOp) { return ReductionKind::mulf; })
      .Case([](arith::AndIOp) { return ReductionKind::andi; })
      .Case([](arith::OrIOp) { return ReductionKind::ori; })
      .Case([](arith::XOrIOp) { return ReductionKind::xori; })
      .Case([](arith::MaxSIOp) { return ReductionKind::maxs; })
      .Case([](arith::MaxUIOp) { return ReductionKind::maxu; })
      .Case([](arith::MinSIOp) { return ReductionKind::mins; })
      .Case([](arith::MinUIOp) { return ReductionKind::minu; })
      .Case([](arith::MaximumFOp) { return ReductionKind::maximumf; })
      .Case([](arith::MinimumFOp) { return ReductionKind::minimumf; })
      .Default(std::nullopt);
}

/// The values that `use` is passed on as, unchanged; none if it is consumed.
static SmallVector<Value, 2> getForwarded(OpOperand &use) {
  Operation *op = use.getOwner();
  unsigned number = use.getOperandNumber();
  if (isa<arith::SelectOp>(op) && number > 0)
    return {op->getResult(0)};
  if (auto condition = dyn_cast<scf::ConditionOp>(op); condition && number > 0)
    return {condition.getParentOp().getAfterArguments()[number - 1],
            condition.getParentOp().getResult(number - 1)};
  Operation *owner = isa<scf::YieldOp>(op) ? op->getParentOp() : op;
  if (auto loop = dyn_cast<scf::WhileOp>(owner))
    return {loop.getBeforeArguments()[number]};
  if (owner != op && isa<scf::IfOp>(owner))
    return {owner->getResult(number)};
  auto loop = dyn_cast<scf::ForOp>(owner);
  if (!loop || (owner == op && number < loop.getNumControlOperands()))
    return {};
  number -= owner == op ? loop.getNumControlOperands() : 0;
  return {loop.getRegionIterArg(number), loop.getResult(number)};
}

std::optional<ReductionKind> kin::matchReduction(scf::ForOp loop,
                                                 unsigned number) {
  // Each partial total is made from exactly one other, whichever path is taken.
  SetVector<Value> totals;
  totals.insert(loop.getRegionIterArg(number));
  SmallVector<Value> merged;
  std::optional<ReductionKind> kind;
  for (size_t next = 0; next < totals.size(); ++next) {
    for (OpOperand &use : totals[next].getUses()) {
      Operation *user = use.getOwner();
      if (user == loop.getBody()->getTerminator()) {
        if (use.getOperandNumber() != number)
          return std::nullopt;
        continue;
      }
      if (SmallVector<Value, 2> same = getForwarded(use); !same.empty()) {
        totals.insert_range(same);
        merged.append(same);
        continue;
      }
      std::optional<ReductionKind> own = getKind(use, /*regroups=*/false);
      if (!own || (kind && kind != own) || !totals.insert(user->getResult(0)))
        return std::nullopt;
      kind = own;
    }
  }
  auto isTotal = [&](Value value) { return totals.contains(value); };
  bool isKept = isTotal(loop.getYieldedValues()[number]) &&
                llvm::all_of(merged, [&](Value value) {
                  auto incoming = getControlFlowPredecessors(value);
                  return incoming && llvm::all_of(*incoming, isTotal);
                });
  return isKept ? kind : std::nullopt;
}

Operation *kin::findUpdatedLoad(Operation *store) {
  if (!isa<memref::StoreOp>(store))
    return nullptr;
  SetVector<Value> slice;
  slice.insert(store->getOperand(0));
  for (size_t next = 0; next < slice.size(); ++next) {
    Operation *op = slice[next].getDefiningOp();
    if (isa_and_present<memref::LoadOp>(op) && isSameElement(op, store))
      return op;
    if (op && op->getBlock() == store->getBlock())
      slice.insert_range(op->getOperands());
  }
  return nullptr;
}

/// An update may compute in a wider type than the array's.
static std::optional<ReductionKind>
matchUpdate(Operation *load, Operation *store, bool regroups) {
  auto getOnlyUse = [](Operation *op) {
    return op->hasOneUse() ? &*op->use_begin() : nullptr;
  };
  OpOperand *use = getOnlyUse(load);
  bool isWidened = use && isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(
                              use->getOwner());
  use = isWidened ? getOnlyUse(use->getOwner()) : use;
  std::optional<ReductionKind> kind =
      use ? getKind(*use, regroups) : std::nullopt;
  use = kind ? getOnlyUse(use->getOwner()) : nullptr;
  if (use && isWidened) {
    bool isSum = kind == ReductionKind::addi || kind == ReductionKind::addf;
    use = isSum && isa<arith::TruncFOp, arith::TruncIOp>(use->getOwner())
              ? getOnlyUse(use->getOwner())
              : nullptr;
  }
  return use == &store->getOpOperand(0) ? kind : std::nullopt;
}

std::optional<ReductionKind>
kin::matchArrayReduction(ArrayRef<ArrayAccess> accesses, bool regroups) {
  std::optional<ReductionKind> kind;
  for (; accesses.size() >= 2; accesses = accesses.drop_front(2)) {
    Operation *load = accesses[0].op, *store = accesses[1].op;
    if (!isa<memref::LoadOp>(load) || !isa<memref::StoreOp>(store) ||
        load->getBlock() != store->getBlock() || !isSameElement(load, store))
      return std::nullopt;
    std::optional<ReductionKind> own = matchUpdate(load, store, regroups);
    if (!own || (kind && kind != own))
      return std::nullopt;
    kind = own;
  }
  return accesses.empty() ? kind : std::nullopt;
}

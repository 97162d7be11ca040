//===- Reductions.cpp - Updates that may be regrouped ---------------------===//

#include "Analysis/Reductions.h"

#include "Analysis/ViewSources.h"
#include "Dialect/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;

/// Another grouping may overflow where this one does not.
static bool promisesNoOverflow(Operation *op) {
  auto promise = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  return promise && (promise.hasNoSignedWrap() || promise.hasNoUnsignedWrap());
}

std::optional<ReductionKind> kin::getReductionKind(Operation *op) {
  if (promisesNoOverflow(op))
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<ReductionKind>>(op)
      .Case([](arith::AddIOp) { return ReductionKind::addi; })
      .Case([](arith::AddFOp) { return ReductionKind::addf; })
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
      .Case([](arith::MaxNumFOp) { return ReductionKind::maxnumf; })
      .Case([](arith::MinNumFOp) { return ReductionKind::minnumf; })
      .Default(std::nullopt);
}

TypedAttr kin::getIdentity(ReductionKind kind, Type type,
                           arith::FastMathFlags flags) {
  OpBuilder b(type.getContext());
  // Upstream's is +0, which would lose the sign of a sum of negative zeros.
  if (kind == ReductionKind::addf)
    return b.getFloatAttr(type, -0.0);
  // Upstream needs a type with a width.
  if (type.isIndex())
    return b.getIndexAttr(
        cast<IntegerAttr>(getIdentity(kind, b.getI64Type())).getInt());
  // These two start from NaN, which `nnan` promises that they never see.
  if (bitEnumContainsAll(flags, arith::FastMathFlags::nnan)) {
    if (kind == ReductionKind::maxnumf)
      kind = ReductionKind::maximumf;
    else if (kind == ReductionKind::minnumf)
      kind = ReductionKind::minimumf;
  }
  return arith::getIdentityValueAttr(
      kind, type, b, b.getUnknownLoc(),
      bitEnumContainsAll(flags, arith::FastMathFlags::ninf));
}

/// How the user of `total` adds a term to it. A loop may also subtract one.
static std::optional<ReductionKind> getKind(OpOperand &total, bool regroups) {
  Operation *op = total.getOwner();
  // A loop's identity takes no account of flags, so it must not be NaN.
  if (isa<arith::MaxNumFOp, arith::MinNumFOp>(op) ||
      !total.get().getType().isIntOrIndexOrFloat())
    return std::nullopt;
  if (!regroups && isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op) &&
      !bitEnumContainsAll(cast<arith::ArithFastMathInterface>(op)
                              .getFastMathFlagsAttr()
                              .getValue(),
                          arith::FastMathFlags::reassoc))
    return std::nullopt;
  if (isa<arith::SubIOp, arith::SubFOp>(op) && total.getOperandNumber() == 0 &&
      !promisesNoOverflow(op))
    return isa<arith::SubIOp>(op) ? ReductionKind::addi : ReductionKind::addf;
  return getReductionKind(op);
}

/// The values that `use` is passed on as, unchanged; none if it is consumed.
static SmallVector<Value> getForwarded(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<arith::SelectOp>(op) && use.getOperandNumber() > 0)
    return {op->getResult(0)};
  if (op->hasTrait<OpTrait::IsTerminator>())
    op = op->getParentOp();
  RegionBranchSuccessorMapping flows;
  if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op))
    cast<RegionBranchOpInterface>(op).getSuccessorOperandInputMapping(flows);
  return flows.lookup(&use);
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
      if (SmallVector<Value> same = getForwarded(use); !same.empty()) {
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
                  return llvm::all_of(getIncomingValues(value), isTotal);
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

//===- ViewSources.cpp - What an array is a view of -----------------------===//

#include "Analysis/ViewSources.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

Value kin::getViewed(Value view) {
  Operation *op = view.getDefiningOp();
  if (!isa_and_present<memref::AssumeAlignmentOp, memref::CastOp,
                       memref::CollapseShapeOp, memref::ExpandShapeOp,
                       memref::SubViewOp, memref::TransposeOp>(op))
    return nullptr;
  auto source = dyn_cast<MemRefType>(op->getOperand(0).getType());
  return source && source.isStrided() ? op->getOperand(0) : nullptr;
}

Value kin::stripCasts(Value array) {
  while (array.getDefiningOp<memref::CastOp>() && getViewed(array))
    array = getViewed(array);
  return array;
}

Value kin::getBase(Value array) {
  while (Value viewed = getViewed(array))
    array = viewed;
  return array;
}

bool kin::isLocal(Value array) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
      getBase(array).getDefiningOp());
}

/// Whether `array` is allocated in `block`, and `holds` for each op that does
/// more with that allocation than view, measure or free it.
static bool allUsers(Value array, Block *block,
                     function_ref<bool(Operation *)> holds) {
  SmallVector<Value> views = {getBase(array)};
  if (!isLocal(array) || views.front().getParentBlock() != block)
    return false;
  while (!views.empty())
    for (Operation *user : views.pop_back_val().getUsers()) {
      if (user->getNumResults() == 1 && getViewed(user->getResult(0)))
        views.push_back(user->getResult(0));
      else if (!isa<memref::DeallocOp, memref::DimOp>(user) && !holds(user))
        return false;
    }
  return true;
}

static bool isBefore(Operation *user, Operation *op) {
  Operation *ancestor = op->getBlock()->findAncestorOpInBlock(*user);
  return ancestor && ancestor->isBeforeInBlock(op);
}

bool kin::isFreshAt(Value array, Operation *op) {
  return allUsers(array, op->getBlock(),
                  [&](Operation *user) { return !isBefore(user, op); });
}

bool kin::isDeadAt(Value array, Operation *op) {
  return allUsers(array, op->getBlock(), [&](Operation *user) {
    // Any other op may keep the array for later.
    auto store = dyn_cast<memref::StoreOp>(user);
    bool isPassing =
        isa<DispatchSite, memref::CopyOp, memref::LoadOp>(user) ||
        (store && !isa<BaseMemRefType>(store.getValue().getType()));
    return isPassing && isBefore(user, op);
  });
}

/// The values that control flow or a select may give to `value`; empty if it
/// comes from something else.
static SmallVector<Value, 2> getAlternatives(Value value) {
  if (auto select = value.getDefiningOp<arith::SelectOp>())
    return {select.getTrueValue(), select.getFalseValue()};
  auto argument = dyn_cast<BlockArgument>(value);
  auto result = dyn_cast<OpResult>(value);
  Operation *owner =
      argument ? argument.getOwner()->getParentOp() : result.getOwner();
  unsigned number =
      argument ? argument.getArgNumber() : result.getResultNumber();
  if (auto choice = dyn_cast<scf::IfOp>(owner))
    return {choice.thenYield().getOperand(number),
            choice.elseYield().getOperand(number)};
  if (auto loop = dyn_cast<scf::ForOp>(owner)) {
    number -= argument ? loop.getNumInductionVars() : 0;
    return {loop.getInitArgs()[number], loop.getYieldedValues()[number]};
  }
  auto loop = dyn_cast<scf::WhileOp>(owner);
  if (!loop)
    return {};
  if (argument && argument.getOwner() == loop.getBeforeBody())
    return {loop.getInits()[number], loop.getYieldOp().getOperand(number)};
  return {loop.getConditionOp().getArgs()[number]};
}

std::optional<Origins> kin::findOrigins(Value array, Operation *scope) {
  Origins origins;
  SetVector<Value> reached;
  reached.insert(stripCasts(array));
  for (size_t next = 0; next < reached.size(); ++next) {
    Value value = reached[next];
    auto type = dyn_cast<MemRefType>(value.getType());
    if (!type || !type.isStrided())
      return std::nullopt;
    if (!scope->isAncestor(value.getParentBlock()->getParentOp())) {
      origins.arrays.push_back(value);
      continue;
    }
    SmallVector<Value, 2> sources = getAlternatives(value);
    if (Value viewed = getViewed(value))
      sources = {viewed};
    if (sources.empty())
      return std::nullopt;
    origins.isWhole &= !value.getDefiningOp<memref::SubViewOp>();
    for (Value source : sources)
      reached.insert(stripCasts(source));
  }
  return origins;
}

//===- ViewSources.cpp - Which arrays a view comes from -------------------===//

#include "Analysis/ViewSources.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::kin;

TypedValue<MemRefType> kin::getAccessedMemRef(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return load.getMemref();
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return store.getMemref();
  return {};
}

ValueRange kin::getAccessIndices(Operation *op) {
  return op->getOperands().take_back(getAccessedMemRef(op).getType().getRank());
}

Value kin::getViewSource(Value view) {
  Operation *op = view.getDefiningOp();
  if (!isa_and_present<BroadcastOp, memref::AssumeAlignmentOp, memref::CastOp,
                       memref::CollapseShapeOp, memref::ExpandShapeOp,
                       memref::SubViewOp, memref::TransposeOp>(op))
    return nullptr;
  auto source = dyn_cast<MemRefType>(op->getOperand(0).getType());
  return source && source.isStrided() ? op->getOperand(0) : nullptr;
}

Value kin::stripCasts(Value array) {
  while (array.getDefiningOp<memref::CastOp>() && getViewSource(array))
    array = getViewSource(array);
  return array;
}

Value kin::getWholeSource(Value array) {
  while (!array.getDefiningOp<memref::SubViewOp>() && getViewSource(array))
    array = getViewSource(array);
  return array;
}

Value kin::getRootArray(Value array) {
  while (Value source = getViewSource(array))
    array = source;
  return array;
}

Value kin::getUnderlyingArray(Value array) {
  array = getRootArray(array);
  Operation *op = array.getDefiningOp();
  return isa_and_present<ViewLikeOpInterface, memref::TransposeOp>(op) &&
                 isa<BaseMemRefType>(op->getOperand(0).getType())
             ? getUnderlyingArray(op->getOperand(0))
             : array;
}

/// Whether `array` is allocated where `other` cannot be a view of it.
static bool isAllocatedApart(Value array, Value other) {
  Operation *alloc = array.getDefiningOp();
  if (!isa_and_present<AllocateOp, memref::AllocOp, memref::AllocaOp>(alloc))
    return false;
  Operation *source = other.getDefiningOp();
  if (isa_and_present<AllocateOp, memref::AllocOp, memref::AllocaOp,
                      memref::GetGlobalOp>(source))
    return source != alloc;
  // What exists before an allocation is no part of it.
  Operation *ancestor = other.getParentBlock()->findAncestorOpInBlock(*alloc);
  return ancestor && (!source || source->isBeforeInBlock(ancestor));
}

bool kin::mayOverlap(Value first, Value second) {
  first = getUnderlyingArray(first);
  second = getUnderlyingArray(second);
  return first == second ||
         !(isAllocatedApart(first, second) || isAllocatedApart(second, first));
}

Value kin::findViewSourceIn(Value view, const SetVector<Value> &arrays) {
  while (view && !arrays.contains(view))
    view = getViewSource(view);
  return view;
}

bool kin::isLocalAllocation(Value array) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
      getRootArray(array).getDefiningOp());
}

/// Whether `array` is allocated in `block`, and `holds` for each op that does
/// more with that allocation than view, measure or free it.
static bool allUsersOfAllocation(Value array, Block *block,
                                 function_ref<bool(Operation *)> holds) {
  SmallVector<Value> views = {getRootArray(array)};
  if (!isLocalAllocation(array) || views.front().getParentBlock() != block)
    return false;
  while (!views.empty())
    for (Operation *user : views.pop_back_val().getUsers()) {
      if (user->getNumResults() == 1 && getViewSource(user->getResult(0)))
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

bool kin::isUninitializedAt(Value array, Operation *op) {
  return allUsersOfAllocation(array, op->getBlock(), [&](Operation *user) {
    return !isBefore(user, op);
  });
}

bool kin::isDeadAt(Value array, Operation *op) {
  return allUsersOfAllocation(array, op->getBlock(), [&](Operation *user) {
    // Any other op may keep the array for later.
    auto store = dyn_cast<memref::StoreOp>(user);
    bool isNonCapturing =
        isa<DispatchSite, memref::CopyOp, memref::LoadOp>(user) ||
        (store && !isa<BaseMemRefType>(store.getValue().getType()));
    return isNonCapturing && isBefore(user, op);
  });
}

/// The values that `value` may be, or be a view of; empty if it is made anew.
static SmallVector<Value, 2> getIncomingValues(Value value) {
  if (Value source = getViewSource(value))
    return {source};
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

std::optional<OuterSources> kin::findOuterSources(Value array,
                                                  Operation *scope) {
  OuterSources sources;
  SetVector<Value> reached;
  reached.insert(stripCasts(array));
  for (size_t next = 0; next < reached.size(); ++next) {
    Value value = reached[next];
    auto type = dyn_cast<MemRefType>(value.getType());
    if (!type || !type.isStrided())
      return std::nullopt;
    if (!scope->isAncestor(value.getParentBlock()->getParentOp())) {
      sources.arrays.push_back(value);
      continue;
    }
    SmallVector<Value, 2> incoming = getIncomingValues(value);
    if (incoming.empty())
      return std::nullopt;
    sources.isWhole &= !value.getDefiningOp<memref::SubViewOp>();
    reached.insert_range(llvm::map_range(incoming, stripCasts));
  }
  return sources;
}

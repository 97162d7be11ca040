//===- ViewSources.cpp - Which arrays a view comes from -------------------===//

#include "Analysis/ViewSources.h"

#include "Dialect/ControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Dominance.h"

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

Operation *kin::findAllocation(Value array) {
  Operation *op = getUnderlyingArray(array).getDefiningOp();
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(op) ? op : nullptr;
}

/// Whether `array` is allocated where `other` cannot be a view of it.
static bool isAllocatedApart(Value array, Value other) {
  auto allocates = llvm::IsaAndPresentPred<AllocateOp, gpu::AllocOp,
                                           memref::AllocOp, memref::AllocaOp>;
  Operation *alloc = array.getDefiningOp(), *source = other.getDefiningOp();
  if (!allocates(alloc))
    return false;
  if (allocates(source) || isa_and_present<memref::GetGlobalOp>(source))
    return source != alloc;
  // What exists before an allocation is no part of it.
  return DominanceInfo().properlyDominates(other, alloc);
}

static gpu::AddressSpaceAttr getAddressSpace(Value array) {
  auto type = dyn_cast<BaseMemRefType>(array.getType());
  return dyn_cast_if_present<gpu::AddressSpaceAttr>(type ? type.getMemorySpace()
                                                         : nullptr);
}

bool kin::mayOverlap(Value first, Value second) {
  first = getUnderlyingArray(first);
  second = getUnderlyingArray(second);
  return getAddressSpace(first) == getAddressSpace(second) &&
         (first == second || !(isAllocatedApart(first, second) ||
                               isAllocatedApart(second, first)));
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
    if (Value source = getViewSource(value))
      incoming = {source};
    if (incoming.empty())
      return std::nullopt;
    sources.isWhole &= !value.getDefiningOp<memref::SubViewOp>();
    reached.insert_range(llvm::map_range(incoming, stripCasts));
  }
  return sources;
}

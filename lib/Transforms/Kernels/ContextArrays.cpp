//===- ContextArrays.cpp - Values that cross a collective -----------------===//

#include "Transforms/Kernels/KernelSplitter.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::kin;

/// The ops that are run again rather than keep an integer in a buffer. It is
/// generous, since an index that is loaded is no longer known to be linear.
static constexpr int64_t kMostRecomputedOps = 32;

bool Splitter::isShared(Value value) const {
  return uniformity.isUniform(value) && !Uniformity::isPrivate(value);
}

bool Splitter::isCheap(Value value) {
  if (isShared(value) || llvm::is_contained(kernel.ids, value))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() > 0 || !isPure(op))
    return false;
  // Lanes cannot hold views, but a view that is made again may fold away.
  if (isa<BaseMemRefType>(value.getType()))
    return true;
  if (!costs.contains(value)) {
    int64_t cost = value.getType().isIntOrIndex() ? 1 : kMostRecomputedOps + 1;
    for (Value operand : op->getOperands())
      if (cost <= kMostRecomputedOps)
        cost += isCheap(operand) ? costs.lookup(operand) : kMostRecomputedOps;
    costs[value] = cost;
  }
  return costs[value] <= kMostRecomputedOps;
}

void Splitter::emitPlainOp(Operation *op) {
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  auto isReady = [&](Value input) {
    return isShared(input) &&
           (!current || owners.lookup(input.getDefiningOp()) != current);
  };
  if (isPure(op) && op->getNumRegions() == 0 && llvm::all_of(inputs, isReady)) {
    for (Value input : inputs)
      getShared(input);
    (current ? Emitter(current->loop) : b).clone(*op, shared);
    return;
  }
  // Cheap values are made where they are used, and operands are met first, so
  // that `isCheap` does not recurse deeply.
  if (op->getNumResults() == 1 && !isShared(op->getResult(0)) &&
      isCheap(op->getResult(0)) &&
      !isa<BaseMemRefType>(op->getResultTypes()[0]))
    return;

  b.setLoc(op->getLoc());
  Phase &phase = getPhase();
  for (Value input : inputs)
    getInItem(phase, input);
  Emitter(phase.innerEnd).clone(*op, phase.values);
  owners[op] = &phase;
}

Splitter::Phase &Splitter::getPhase() {
  if (current)
    return *current;
  size_t rank = kernel.ids.size();
  auto loop = scf::ParallelOp::create(b, Values(rank, b.index(0)), kernel.local,
                                      Values(rank, b.index(1)));
  current = &phases.emplace_back(loop, loop.getBody()->getTerminator(),
                                 b.index(0).getDefiningOp());
  current->values.map(kernel.ids, loop.getInductionVars());
  if (mask) {
    Value isActive = loadOwn(*current, mask);
    Emitter inner(current->innerEnd);
    current->innerEnd =
        scf::IfOp::create(inner, isActive, /*withElseRegion=*/false)
            .thenYield();
  }
  return *current;
}

Splitter::Phase &Splitter::startUnmaskedPhase() {
  endPhase();
  llvm::SaveAndRestore everyItem(mask, Value());
  return getPhase();
}

Value Splitter::getInItem(Phase &phase, Value value) {
  if (Value known = phase.values.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  if (isShared(value)) {
    phase.values.map(value, getShared(value));
  } else if (isCheap(value)) {
    for (Value operand : op->getOperands())
      getInItem(phase, operand);
    Emitter(phase.innerEnd).clone(*op, phase.values);
  } else {
    if (!buffers.contains(value)) {
      Phase &owner = *owners.at(op);
      storeOwn(owner, owner.values.lookup(value), getBuffer(value));
    }
    phase.values.map(value, loadOwn(phase, buffers.at(value)));
  }
  return phase.values.lookup(value);
}

Value Splitter::getShared(Value value) {
  if (Value known = shared.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  Phase &owner = *owners.at(op);
  if (op->getNumRegions() == 0 && isMemoryEffectFree(op)) {
    // After the loop, any check that guards it has passed.
    for (Value operand : op->getOperands())
      getShared(operand);
    Emitter(owner.outerEnd).clone(*op, shared);
  } else {
    shared.map(value, readAfter(owner, value));
  }
  return shared.lookup(value);
}

Value Splitter::readAfter(Phase &phase, Value value) {
  Value slot = allocate(value.getType(), {}, value.getLoc());
  Value element = getInItem(phase, value);
  Emitter inner(value.getLoc(), phase.innerEnd);
  memref::StoreOp::create(inner, element, slot);
  Emitter outer(value.getLoc(), phase.outerEnd);
  return memref::LoadOp::create(outer, slot);
}

Value Splitter::allocate(Type element, ValueRange size, Location loc) {
  if (!MemRefType::isValidElementType(element)) {
    if (!std::exchange(hasFailed, true))
      emitError(loc, "a value of type ")
          << element << " cannot be kept across a barrier; compute it again";
    element = b.getI8Type();
  }
  SmallVector<int64_t> shape(size.size(), ShapedType::kDynamic);
  return frame.allocate(MemRefType::get(shape, element), size, loc);
}

Value Splitter::getBuffer(Value value) {
  if (!buffers.contains(value))
    buffers[value] = allocate(value.getType(), kernel.count, value.getLoc());
  return buffers[value];
}

Value Splitter::loadOwn(Phase &phase, Value buffer) {
  Value number = getInItem(phase, kernel.number);
  Emitter inner(phase.innerEnd);
  return memref::LoadOp::create(inner, buffer, number);
}

void Splitter::storeOwn(Phase &phase, Value element, Value buffer) {
  Value number = getInItem(phase, kernel.number);
  Emitter inner(phase.innerEnd);
  memref::StoreOp::create(inner, element, buffer, number);
}

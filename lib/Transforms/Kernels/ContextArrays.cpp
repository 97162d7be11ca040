//===- ContextArrays.cpp - Values that are live across a barrier ----------===//

#include "Transforms/Kernels/KernelSplitter.h"

#include "Analysis/MayFail.h"
#include "Codegen/Captures.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/SaveAndRestore.h"

#define DEBUG_TYPE "kin-split-kernels"

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumContextArrays, "Values kept in memory across a barrier");

/// An integer is rematerialized if that takes at most this many ops. The limit
/// is high, since an index that is loaded is no longer known to be linear.
static constexpr int64_t kMaxRecomputedOps = 32;

bool KernelSplitter::isUniform(Value value) const {
  return uniformity.isUniform(value) && !Uniformity::isPrivate(value);
}

bool KernelSplitter::isRematerializable(Value value) {
  if (isUniform(value) || llvm::is_contained(kernel.ids, value))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() > 0 || !isPure(op))
    return false;
  // Lanes cannot hold views, but a view that is made again may fold away.
  if (isa<BaseMemRefType>(value.getType()))
    return true;
  if (!costs.contains(value)) {
    int64_t cost = value.getType().isIntOrIndex() ? 1 : kMaxRecomputedOps + 1;
    for (Value operand : op->getOperands())
      if (cost <= kMaxRecomputedOps)
        cost += isRematerializable(operand) ? costs.lookup(operand)
                                            : kMaxRecomputedOps;
    costs[value] = cost;
  }
  return costs[value] <= kMaxRecomputedOps;
}

void KernelSplitter::emitPlainOp(Operation *op) {
  Values inputs = getInputs(op);
  auto isReady = [&](Value input) {
    return isUniform(input) &&
           (!current || owners.lookup(input.getDefiningOp()) != current);
  };
  if (isSafeToSpeculate(op) && llvm::all_of(inputs, isReady)) {
    for (Value input : inputs)
      materializeUniform(input);
    (current ? Emitter(current->op) : b).clone(*op, uniforms);
    return;
  }
  // A rematerialized value is emitted only where it is used. Asking now, in
  // program order, fills `costs` so that the question never recurses deeply.
  if (op->getNumResults() == 1 && !isUniform(op->getResult(0)) &&
      isRematerializable(op->getResult(0)) &&
      !isa<BaseMemRefType>(op->getResultTypes()[0]))
    return;

  b.setLoc(op->getLoc());
  ItemLoop &loop = getItemLoop();
  for (Value input : inputs)
    materialize(loop, input);
  Emitter(loop.innerEnd).clone(*op, loop.values);
  owners[op] = &loop;
}

KernelSplitter::ItemLoop &KernelSplitter::getItemLoop() {
  if (current)
    return *current;
  size_t rank = kernel.ids.size();
  auto loop = scf::ParallelOp::create(b, Values(rank, b.index(0)), kernel.local,
                                      Values(rank, b.index(1)));
  current = &itemLoops.emplace_back(loop, loop.getBody()->getTerminator(),
                                    b.index(0).getDefiningOp());
  current->values.map(kernel.ids, loop.getInductionVars());
  if (mask) {
    Value isActive = loadItemElement(*current, mask);
    Emitter inner(current->innerEnd);
    current->innerEnd =
        scf::IfOp::create(inner, isActive, /*withElseRegion=*/false)
            .thenYield();
  }
  return *current;
}

KernelSplitter::ItemLoop &KernelSplitter::startUnmaskedItemLoop() {
  endItemLoop();
  llvm::SaveAndRestore everyItem(mask, Value());
  return getItemLoop();
}

Value KernelSplitter::materialize(ItemLoop &loop, Value value) {
  if (Value known = loop.values.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  if (isUniform(value)) {
    loop.values.map(value, materializeUniform(value));
  } else if (isRematerializable(value)) {
    for (Value operand : op->getOperands())
      materialize(loop, operand);
    Emitter(loop.innerEnd).clone(*op, loop.values);
  } else {
    if (!contextArrays.contains(value)) {
      ItemLoop &owner = *owners.at(op);
      storeItemElement(owner, owner.values.lookup(value),
                       getContextArray(value));
    }
    loop.values.map(value, loadItemElement(loop, contextArrays.at(value)));
  }
  return loop.values.lookup(value);
}

Value KernelSplitter::materializeUniform(Value value) {
  if (Value known = uniforms.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  ItemLoop &owner = *owners.at(op);
  if (op->getNumRegions() == 0 && isMemoryEffectFree(op)) {
    // After the loop, any check that guards it has passed.
    for (Value operand : op->getOperands())
      materializeUniform(operand);
    Emitter(owner.outerEnd).clone(*op, uniforms);
  } else {
    uniforms.map(value, extractLastValue(owner, value));
  }
  return uniforms.lookup(value);
}

Value KernelSplitter::extractLastValue(ItemLoop &loop, Value value) {
  Value slot = allocate(value.getType(), {}, value.getLoc());
  Value element = materialize(loop, value);
  Emitter inner(value.getLoc(), loop.innerEnd);
  memref::StoreOp::create(inner, element, slot);
  Emitter outer(value.getLoc(), loop.outerEnd);
  return memref::LoadOp::create(outer, slot);
}

Value KernelSplitter::allocate(Type element, ValueRange size, Location loc) {
  if (!MemRefType::isValidElementType(element)) {
    if (!std::exchange(hasFailed, true))
      emitError(loc, "a value of type ")
          << element << " cannot be kept across a barrier; compute it again";
    element = b.getI8Type();
  }
  SmallVector<int64_t> shape(size.size(), ShapedType::kDynamic);
  return frame.allocate(MemRefType::get(shape, element), size, loc);
}

Value KernelSplitter::getContextArray(Value value) {
  if (!contextArrays.contains(value)) {
    ++NumContextArrays;
    LLVM_DEBUG(llvm::dbgs() << value.getLoc() << ": context array of "
                            << value.getType() << "\n");
    contextArrays[value] =
        allocate(value.getType(), kernel.count, value.getLoc());
  }
  return contextArrays[value];
}

Value KernelSplitter::loadItemElement(ItemLoop &loop, Value buffer) {
  Value number = materialize(loop, kernel.number);
  Emitter inner(loop.innerEnd);
  return memref::LoadOp::create(inner, buffer, number);
}

void KernelSplitter::storeItemElement(ItemLoop &loop, Value element,
                                      Value buffer) {
  Value number = materialize(loop, kernel.number);
  Emitter inner(loop.innerEnd);
  memref::StoreOp::create(inner, element, buffer, number);
}

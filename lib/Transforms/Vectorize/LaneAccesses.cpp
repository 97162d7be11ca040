//===- LaneAccesses.cpp - Ops that touch memory, on vector lanes ----------===//

#include "Transforms/Vectorize/BlockVectorizer.h"

#include "Codegen/Captures.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// The lanes' copies are interleaved, so that a uniform index is contiguous.
void BlockVectorizer::emitAlloca(memref::AllocaOp op) {
  MemRefType type = op.getType();
  SmallVector<int64_t> shape(type.getShape());
  shape.push_back(width);
  lanes[op] = Lanes::uniform(
      memref::AllocaOp::create(b, MemRefType::get(shape, type.getElementType()),
                               b.getI64IntegerAttr(kCacheLineBytes)));
}

Lanes BlockVectorizer::getOffsets(Value memref, ValueRange indices) {
  bool isPrivate = Uniformity::isPrivate(memref);
  Lanes offsets = isPrivate ? Lanes::linear(b.index(0), b.index(1))
                            : Lanes::uniform(b.index(0));
  Values strides = b.strides(getUniform(memref));
  for (auto [index, stride] : llvm::zip(indices, strides))
    offsets = addLanes(scaleLanes(lanes.at(index), stride), offsets);
  offsets.mayBeAdjacent =
      !offsets.first && !isPrivate && uniformity.isNearlyLinear(indices.back());
  return offsets;
}

/// Whether an access may include the inactive lanes, each of which has the
/// element to itself. Without masks, LLVM can keep the array in registers.
bool BlockVectorizer::canTouchAllLanes(Value memref, ValueRange indices) {
  if (!Uniformity::isPrivate(memref))
    return false;
  ArrayRef<int64_t> shape = cast<MemRefType>(memref.getType()).getShape();
  return llvm::all_of_zip(indices, shape, [&](Value index, int64_t size) {
    std::optional<int64_t> known = getConstantIntValue(index);
    // A check of the index may just have stopped every lane.
    return known ? *known >= 0 && *known < size
                 : uniformity.isUniform(index) && !failures;
  });
}

void BlockVectorizer::emitLoad(memref::LoadOp op) {
  Lanes offsets = getOffsets(op.getMemRef(), op.getIndices());
  LaneMask mask = getMask();
  if (canTouchAllLanes(op.getMemRef(), op.getIndices()))
    mask.isFull = b.boolean(true);
  lanes[op] =
      LaneMemory(b, getUniform(op.getMemRef()), width).load(offsets, mask);
}

void BlockVectorizer::emitStore(memref::StoreOp op) {
  if (!Uniformity::isPrivate(op.getMemRef()) &&
      llvm::all_of(op->getOperands(),
                   [&](Value value) { return uniformity.isUniform(value); }))
    return emitUniform(op);

  Lanes offsets = getOffsets(op.getMemRef(), op.getIndices());
  Values parts = getParts(op.getValue());
  LaneMemory memory(b, getUniform(op.getMemRef()), width);
  LaneMask mask = getMask();
  if (canTouchAllLanes(op.getMemRef(), op.getIndices())) {
    mask.isFull = b.boolean(true);
    if (branchMask)
      parts = blend(branchMask, parts, memory.load(offsets, mask).parts);
  } else if (branchMask) {
    // A guard such as `i < n` passes whole vectors nearly always.
    mask.isFull = b.negate(b.any(b.negate(mask.lanes)));
  }
  memory.store(parts, offsets, mask, op.getNontemporal());
}

void BlockVectorizer::emitInterleaveGroup(const InterleaveGroup &group) {
  Operation *anchor = group.ops[group.anchor];
  Value memref = getAccessedMemRef(anchor);
  Lanes offsets = addLanes(getOffsets(memref, getAccessIndices(anchor)),
                           Lanes::uniform(b.index(-group.anchor)));
  LaneMemory memory(b, getUniform(memref), width);
  Values values;
  if (isa<memref::StoreOp>(anchor)) {
    for (Operation *store : group.ops)
      llvm::append_range(values, getParts(store->getOperand(0)));
    return memory.storeRows(values, offsets, getMask());
  }
  for (Operation *load : group.ops)
    values.push_back(load->getResult(0));
  unflatten(values, memory.loadRows(offsets, getMask(), std::ssize(values)));
}

Value BlockVectorizer::allocateLaneArray(Type type) {
  return memref::AllocaOp::create(b, MemRefType::get(width, type),
                                  b.getI64IntegerAttr(kCacheLineBytes));
}

Value BlockVectorizer::spill(Type type, ValueRange parts) {
  Value array = allocateLaneArray(type);
  LaneMemory(b, array, width)
      .store(parts, Lanes::linear(b.index(0), b.index(1)),
             {nullptr, b.boolean(true)}, /*streams=*/false);
  return array;
}

/// Runs `op` for one lane after another. Its operands and results pass through
/// arrays on the stack, which the loop over the lanes can index.
void BlockVectorizer::emitScalarized(Operation *op) {
  IRMapping mapping;
  SmallVector<std::pair<Value, Value>> inputArrays, resultArrays;
  for (Value input : getInputs(op)) {
    if (uniformity.isUniform(input))
      mapping.map(input, getUniform(input));
    else
      inputArrays.emplace_back(input, spill(input.getType(), getParts(input)));
  }
  for (Value result : op->getResults())
    if (!result.use_empty())
      resultArrays.emplace_back(result, allocateLaneArray(result.getType()));
  Value maskArray = branchMask ? spill(b.getI1Type(), branchMask) : nullptr;

  b.forLoop(b.index(0), getRunningCount(), b.index(1), [&](Value lane) {
    Value isActive = maskArray ? memref::LoadOp::create(b, maskArray, lane)
                               : b.boolean(true);
    b.ifThen(isActive, [&] {
      for (auto [input, array] : inputArrays)
        mapping.map(input, memref::LoadOp::create(b, array, lane));
      b.clone(*op, mapping);
      for (auto [result, array] : resultArrays)
        memref::StoreOp::create(b, mapping.lookup(result), array, lane);
    });
  });
  for (auto [result, array] : resultArrays)
    lanes[result] = loadLanes(b, array, b.index(0), width);
}

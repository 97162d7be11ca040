//===- KernelMemory.cpp - The sizes of group memory -----------------------===//

#include "Codegen/Kernel.h"

#include "Codegen/Captures.h"
#include "Codegen/Checks.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

LogicalResult kin::verifyNoGroupMemory(Operation *root) {
  WalkResult result = root->walk([](GroupMemoryOp op) -> WalkResult {
    return emitError(op.getLoc(),
                     "group memory needs a kernel that takes a !kin.nd_item, "
                     "but this code runs outside any kernel");
  });
  return failure(result.wasInterrupted());
}

/// Whether `op`, its regions apart, gives the same at a launch as in a kernel.
static bool isComputable(Operation *op) {
  if (isa<IdOp>(op))
    return false;
  return isa<CheckOp>(op) ||
         op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
         isMemoryEffectFree(op);
}

SetVector<Operation *> kin::getSizeSlice(GroupMemoryOp op) {
  SetVector<Operation *> slice;
  DenseSet<Operation *> entered;
  SmallVector<Operation *> stack = {op};
  while (!stack.empty()) {
    Operation *top = stack.back();
    if (!entered.insert(top).second) {
      if (stack.pop_back_val() != op)
        slice.insert(top);
    } else if (top == op || isComputable(top)) {
      for (Value input : getInputs(top))
        if (Operation *producer = input.getDefiningOp())
          stack.push_back(producer);
    }
  }
  return slice;
}

LogicalResult kin::verifyGroupMemorySizes(GroupMemoryOp op) {
  auto refuse = [&](Location cause, const Twine &what) {
    InFlightDiagnostic error = emitError(
        op.getLoc(), "the sizes of group memory must be computed from "
                     "constants, the kernel's scalar arguments, the sizes of "
                     "its arrays and kin.range");
    error.attachNote(cause) << "this one depends on " << what;
    return error;
  };
  SetVector<Operation *> slice = getSizeSlice(op);
  slice.insert(op);
  for (Operation *step : slice) {
    Operation *obstacle = nullptr;
    step->walk([&](Operation *inner) {
      if (inner != op && !isComputable(inner))
        obstacle = inner;
    });
    if (obstacle)
      return refuse(obstacle->getLoc(),
                    "'" + obstacle->getName().getStringRef() + "'");
    for (Value input : getInputs(step))
      if (auto argument = dyn_cast<BlockArgument>(input);
          argument && !isa<func::FuncOp>(argument.getOwner()->getParentOp()))
        return refuse(argument.getOwner()->getParentOp()->getLoc(),
                      "a variable of this loop");
  }
  return success();
}

Value kin::emitRange(Emitter &b, RangeOp op, ValueRange range,
                     ValueRange local) {
  uint64_t dim = op.getDimension();
  if (op.getLevel() == Level::Global)
    return range[dim];
  if (op.getLevel() == Level::Local)
    return local[dim];
  // The maximum keeps a division by zero from being hoisted over its check.
  return b.div(range[dim], b.max(local[dim], b.index(1)));
}

Values kin::emitGroupMemorySizes(Emitter &b, GroupMemoryOp op, ValueRange range,
                                 ValueRange local, ValueRange arguments) {
  auto kernel = op->getParentOfType<func::FuncOp>();
  IRMapping mapping;
  mapping.map(kernel.getArguments().drop_front(), arguments);

  for (Operation *step : getSizeSlice(op)) {
    if (auto size = dyn_cast<RangeOp>(step)) {
      mapping.map(size.getResult(), emitRange(b, size, range, local));
      continue;
    }
    Operation *copy = b.clone(*step, mapping);
    // The checks that guard the kernel's own op are not in the slice.
    insertChecks(copy);
    copy->walk([&](RangeOp size) {
      Emitter inner(size);
      size.replaceAllUsesWith(emitRange(inner, size, range, local));
      size.erase();
    });
  }

  Values sizes = lookupAll(mapping, op.getDynamicSizes());
  Location outer = b.getLoc();
  b.setLoc(op.getLoc());
  checkAllocation(b, op.getType(), sizes);
  b.setLoc(outer);
  return sizes;
}

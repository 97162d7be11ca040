//===- Scalars.cpp - Finds the linalg ops that are scalar code ------------===//

#include "Transforms/Dispatch/Offload.h"

#include "Dialect/ControlFlow.h"
#include "Dispatch/PlainOp.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::kin;

/// Whether `op` is work that would put its results on a device.
static bool isArrayWork(Operation *op) {
  return isa<linalg::LinalgOp, linalg::SoftmaxOp>(op) && !hasOneIteration(op);
}

/// Whether a device may write the memref `array` through one of its views.
static bool isWrittenByArrayWork(Value array) {
  return llvm::any_of(array.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    auto updates = dyn_cast<DestinationStyleOpInterface>(user);
    if (updates && isArrayWork(user))
      return updates.isDpsInit(&use);
    return isa<ViewLikeOpInterface>(user) &&
           llvm::any_of(user->getResults(), isWrittenByArrayWork);
  });
}

bool kin::isScalarWork(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !hasOneIteration(structured))
    return false;
  // Walks back through scalar work, views and loops.
  SetVector<Value> sources(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), sources);
  for (size_t next = 0; next < sources.size(); ++next) {
    Value value = sources[next];
    if (!isa<BaseMemRefType, TensorType>(value.getType()))
      continue;
    Operation *source = value.getDefiningOp();
    if ((source && isArrayWork(source)) ||
        (isa<BaseMemRefType>(value.getType()) && isWrittenByArrayWork(value)))
      return false;
    if (auto incoming = getIncomingValues(value); !incoming.empty()) {
      sources.insert_range(incoming);
    } else if (source) {
      sources.insert_range(source->getOperands());
      getUsedValuesDefinedAbove(source->getRegions(), sources);
    }
  }
  return true;
}

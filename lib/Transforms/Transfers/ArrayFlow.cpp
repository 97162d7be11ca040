//===- ArrayFlow.cpp - Which arrays are made from which -------------------===//

#include "Transforms/Transfers/ArrayFlow.h"

using namespace mlir;
using namespace mlir::kin;

bool kin::isView(Operation *op) {
  // No other op changes the type of the elements.
  if (isa<UnrealizedConversionCastOp>(op))
    return op->getNumOperands() == 1 && op->getNumResults() == 1 &&
           isa<MemRefType>(op->getOperand(0).getType()) &&
           isa<MemRefType>(op->getResult(0).getType());
  return isa<memref::AssumeAlignmentOp, memref::CastOp, memref::CollapseShapeOp,
             memref::ExpandShapeOp, memref::ExtractStridedMetadataOp,
             memref::ReinterpretCastOp, memref::ReshapeOp, memref::SubViewOp,
             memref::TransposeOp, memref::ViewOp>(op);
}

ArrayFlow::ArrayFlow(Operation *function) {
  auto link = [&](OpOperand &use, Value array) {
    if (!isa<BaseMemRefType>(array.getType()))
      return;
    targets[&use].push_back(array);
    sources[array].push_back(use.get());
    families.unionSets(array, use.get());
  };
  function->walk([&](Operation *op) {
    for (Value result : op->getResults()) {
      if (isa<BaseMemRefType>(result.getType()))
        families.insert(result);
      if (isView(op))
        link(op->getOpOperand(0), result);
      else if (isa<arith::SelectOp>(op))
        for (OpOperand &use : op->getOpOperands().drop_front())
          link(use, result);
    }
    RegionBranchSuccessorMapping flows;
    if (auto branch = dyn_cast<RegionBranchOpInterface>(op))
      branch.getSuccessorOperandInputMapping(flows);
    for (const auto &[use, arrays] : flows)
      for (Value array : arrays)
        link(*use, array);
  });
}

SetVector<Value> ArrayFlow::findReached(Value array) const {
  SetVector<Value> reached;
  reached.insert(array);
  for (size_t next = 0; next < reached.size(); ++next)
    for (OpOperand &use : reached[next].getUses())
      reached.insert_range(getTargets(use));
  return reached;
}

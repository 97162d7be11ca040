//===- ControlFlow.cpp - Where control flow takes a value from ------------===//

#include "Dialect/ControlFlow.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;

SmallVector<Value, 2> kin::getIncomingValues(Value value) {
  if (auto select = value.getDefiningOp<arith::SelectOp>())
    return {select.getTrueValue(), select.getFalseValue()};
  auto branch = dyn_cast<RegionBranchOpInterface>(
      isa<OpResult>(value) ? value.getDefiningOp()
                           : value.getParentBlock()->getParentOp());
  if (!branch)
    return {};
  // One point at a time, since the order of a mapping depends on addresses.
  SmallVector<Value, 2> incoming;
  for (RegionBranchPoint point : branch.getAllRegionBranchPoints()) {
    RegionBranchSuccessorMapping flows;
    branch.getSuccessorOperandInputMapping(flows, point);
    for (const auto &[operand, inputs] : flows)
      if (llvm::is_contained(inputs, value))
        incoming.push_back(operand->get());
  }
  return incoming;
}

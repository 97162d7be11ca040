//===- LowerGroups.cpp - kin_cpu.groups as runtime calls ------------------===//

#include "Conversion/KinToParallel/Lowerings.h"

#include "Conversion/KinToParallel/LowestFailure.h"

using namespace mlir;
using namespace mlir::kin;

Values kin::lowerGroups(const Outliner &outliner, cpu::GroupsOp op) {
  Emitter b(op);
  Closure groups = outliner.outline(
      b, getCapturedValues(op.getRegion()),
      [&](Emitter &inner, IRMapping &mapping, Chunk chunk) {
        inner.cloneBlock(*op.getBody(),
                         {chunk.begin, chunk.end, chunk.indexAddress}, mapping);
      });
  bool isInItemOrder = llvm::all_of(
      op.getLocal().drop_back(), [](Value size) { return isOneInteger(size); });
  if (op.getMayFail() && !isInItemOrder)
    emitGroupsWithLowestFailure(outliner, b, op, groups);
  else
    outliner.emitParallelFor(b, getFunctionValue(b, groups.body),
                             groups.environment, b.product(op.getCounts()),
                             op.getGrain());
  return {};
}

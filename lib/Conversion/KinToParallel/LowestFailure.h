//===- LowestFailure.h - The lowest work item that fails --------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_LOWESTFAILURE_H
#define KIN_CONVERSION_KINTOPARALLEL_LOWESTFAILURE_H

#include "Conversion/KinToParallel/Outliner.h"
#include "kin/Dialect/CPU/CPU.h"

namespace mlir::kin {

/// Runs `groups`, the outlined body of `op`, on the pool. Of the groups that
/// fail, the one that leaves the lowest work item as its index is reported,
/// even if it is not the first.
void emitGroupsWithLowestFailure(const Outliner &outliner, Emitter &b,
                                 cpu::GroupsOp op, Closure groups);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_LOWESTFAILURE_H

//===- LowestFailure.h - The lowest work item that fails --------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_LOWESTFAILURE_H
#define KIN_CONVERSION_KINTOPARALLEL_LOWESTFAILURE_H

#include "Conversion/KinToParallel/Outliner.h"
#include "Transforms/Kernels/GroupLoop.h"

namespace mlir::kin {

/// Runs `groups` on the pool. Of the groups that fail, the one that leaves the
/// lowest work item as its index is reported, even if it is not the first.
void emitGroupsWithLowestFailure(const Outliner &outliner, Emitter &b,
                                 Closure groups, const LaunchValues &launch,
                                 Value grain);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_LOWESTFAILURE_H

//===- Launches.h - Launches as loops ---------------------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOLOOPS_LAUNCHES_H
#define KIN_CONVERSION_KINTOLOOPS_LAUNCHES_H

#include "kin/Dialect/ModuleHardware.h"

namespace mlir::kin {

/// Lowers the launches, atomics and fences of `module`'s host code. With
/// `checkBarriers`, a collective that a work item misses fails a `kin.check`.
LogicalResult lowerLaunchesToLoops(ModuleOp module,
                                   const ModuleHardware &hardware,
                                   bool checkBarriers);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOLOOPS_LAUNCHES_H

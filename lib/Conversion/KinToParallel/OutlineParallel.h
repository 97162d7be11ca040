//===- OutlineParallel.h - The host's passes for parallel ops ---*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_OUTLINEPARALLEL_H
#define KIN_CONVERSION_KINTOPARALLEL_OUTLINEPARALLEL_H

#include "kin/Conversion/Passes.h"

namespace mlir::kin {

/// Adds the passes of `--kin-outline-parallel` that come after kernels are
/// split.
void addOutliningPasses(OpPassManager &pm, bool explain);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_OUTLINEPARALLEL_H

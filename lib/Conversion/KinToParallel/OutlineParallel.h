//===- OutlineParallel.h - The host's passes for parallel ops ---*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_OUTLINEPARALLEL_H
#define KIN_CONVERSION_KINTOPARALLEL_OUTLINEPARALLEL_H

#include "kin/Conversion/Passes.h"

namespace mlir::kin {

/// Adds the passes that `--kin-outline-parallel` stands for.
void addParallelPasses(OpPassManager &pm,
                       const OutlineParallelPassOptions &options);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_OUTLINEPARALLEL_H

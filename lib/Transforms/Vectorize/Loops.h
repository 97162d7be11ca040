//===- Loops.h - A loop over work items, on vector lanes --------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_VECTORIZE_LOOPS_H
#define KIN_TRANSFORMS_VECTORIZE_LOOPS_H

#include "Conversion/KinToParallel/Outliner.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// Replaces `loop`, which runs over some of a group of the size `local`, by
/// code for one thread. Before an item fails, `noteItem` has been given its
/// ids. Returns whether any can.
bool lowerItemLoop(const Outliner &outliner, scf::ParallelOp loop,
                   ValueRange local,
                   function_ref<void(Emitter &, ValueRange)> noteItem);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_LOOPS_H

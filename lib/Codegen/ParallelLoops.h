//===- ParallelLoops.h - Helpers for scf.parallel ---------------*- C++ -*-===//

#ifndef KIN_CODEGEN_PARALLELLOOPS_H
#define KIN_CODEGEN_PARALLELLOOPS_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::kin {

/// How often `loop` runs in each dimension, with what `mapping` makes of its
/// bounds and steps.
Values countTrips(Emitter &b, scf::ParallelOp loop,
                  const IRMapping &mapping = {});

/// Replaces `op` with an `scf.parallel`, unless it works on tensors.
LogicalResult expandForall(scf::ForallOp op);

} // namespace mlir::kin

#endif // KIN_CODEGEN_PARALLELLOOPS_H

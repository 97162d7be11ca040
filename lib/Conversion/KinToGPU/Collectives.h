//===- Collectives.h - Barriers and group operations ------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOGPU_COLLECTIVES_H
#define KIN_CONVERSION_KINTOGPU_COLLECTIVES_H

#include "Codegen/Emitter.h"
#include "kin/Backend/GPUBackend.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// Rewrites the collectives of a flattened kernel with `gpu.barrier`,
/// `gpu.shuffle` and a little more `kin.group_memory`.
void expandCollectives(func::FuncOp body, const GPULimits &limits);

/// The `value` of the lane that is `distance` up or down from this one, in a
/// subgroup of `width`. It is undefined if there is no such work item.
Value emitShuffle(Emitter &b, gpu::ShuffleMode mode, Value value,
                  Value distance, unsigned width);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_COLLECTIVES_H

//===- BoundsChecks.h - Checks that are made on request ---------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_CHECKS_BOUNDSCHECKS_H
#define KIN_TRANSFORMS_CHECKS_BOUNDSCHECKS_H

#include "Codegen/Checks.h"

namespace mlir::kin {

/// Guards `op` against access outside a memref.
void insertBoundsChecks(Operation *op);

/// Guards `op` against making a view that reaches outside its source.
void insertViewChecks(Operation *op);

/// Fails unless `holds`, and says that `index` is outside a dimension of
/// `size`.
void checkInBounds(Emitter &b, Value holds, uint64_t dim, Value index,
                   Value size);

/// Checks that `index` is within a dimension of `memref`, if `isAccessed` is
/// null or true.
void checkIndex(Emitter &b, Value memref, int64_t dim, Value index,
                Value isAccessed = {});

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_CHECKS_BOUNDSCHECKS_H

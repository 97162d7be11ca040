//===- Promotion.h - Invariant elements, in registers -----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_PARALLELIZE_PROMOTION_H
#define KIN_TRANSFORMS_PARALLELIZE_PROMOTION_H

#include "Transforms/Parallelize/LoopTest.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// Loads before `loop` the elements whose address does not change, and stores
/// after it those that it updates. Adds to `test` what that rests
/// on, and returns the loop, which may be a new one.
scf::ForOp promoteElements(scf::ForOp loop, AccessAnalysis &analysis,
                           LoopTest &test);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_PARALLELIZE_PROMOTION_H

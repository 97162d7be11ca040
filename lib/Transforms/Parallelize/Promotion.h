//===- Promotion.h - Elements of arrays, in registers -----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_PARALLELIZE_PROMOTION_H
#define KIN_TRANSFORMS_PARALLELIZE_PROMOTION_H

#include "Transforms/Parallelize/LoopTest.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// Replaces `branch` by one that also has results of these `types`. The caller
/// must make each side yield them.
scf::IfOp addResults(scf::IfOp branch, TypeRange types);

/// If each iteration of `outer` updates the same row, does a few of them in one
/// pass over that row. Adds to `test` what that rests on.
void unrollAndJam(scf::ForOp outer, AccessAnalysis &analysis, LoopTest &test);

/// Makes each iteration of `loop` pass on, in a variable, an element that it
/// stores and the next one loads. Otherwise it is as `promoteElements`.
scf::ForOp forwardStores(scf::ForOp loop, AccessAnalysis &analysis,
                         LoopTest &test);

/// Loads before `loop` the elements whose address does not change, and stores
/// after it those that it updates. Adds to `test` what that rests
/// on, and returns the loop, which may be a new one.
scf::ForOp promoteElements(scf::ForOp loop, AccessAnalysis &analysis,
                           LoopTest &test);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_PARALLELIZE_PROMOTION_H

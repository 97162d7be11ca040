//===- Simplify.h - Scalar code in a few plain forms ------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
#define KIN_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// Expands the complex and affine arithmetic of `function`, folds constants,
/// and folds views into the loads and stores that use them.
void simplifyScalarCode(Operation *function);

/// Replaces `loop` by an `scf.while` whose first variable is its counter.
void rewriteAsWhile(scf::ForOp loop);

/// Replaces `loop`, which has this many `trips`, by copies of its body.
void unroll(scf::ForOp loop, uint64_t trips);

/// Replaces `op` by a chain of `scf.if`.
void rewriteAsIfs(scf::IndexSwitchOp op);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

//===- Simplify.h - Scalar code in the forms that lanes know ----*- C++ -*-===//

#ifndef KIN_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
#define KIN_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// Spells out the complex and affine arithmetic of `function`, folds it, and
/// folds its views into accesses.
void simplifyScalarCode(Operation *function);

/// Replaces `loop` by an `scf.while` whose first variable is its counter.
void rewriteAsWhile(scf::ForOp loop);

/// Replaces `op` by a chain of `scf.if`.
void rewriteAsIfs(scf::IndexSwitchOp op);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

//===- LoopForms.h - Loops in forms that suit analysis ----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_SIMPLIFY_LOOPFORMS_H
#define KIN_TRANSFORMS_SIMPLIFY_LOOPFORMS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace mlir::kin {

/// The patterns for `simplifyFunction`. They fold, remove dead code, make
/// accesses to views ones to their sources, turn small branches into selects,
/// and compute a variable that only counts from the loop's own counter.
FrozenRewritePatternSet getLoopPatterns(MLIRContext *context);

/// Applies `patterns`, and merges common subexpressions.
void simplifyFunction(Operation *function,
                      const FrozenRewritePatternSet &patterns);

/// Replaces `loop` by copies of its body, if they are few and small.
bool unrollIfSmall(scf::ForOp loop);

/// Moves the pure ops that are the same throughout `loop` to before it.
void hoistInvariants(Operation *loop);

/// Works out the reference counts that only one block of code changes, so that
/// their memory is plainly freed.
void foldReferenceCounts(Operation *function);

/// The largest array that is moved to the stack, and the most for one function.
inline constexpr int64_t kMaxStackArrayBytes = 1024;
inline constexpr int64_t kMaxStackFrameBytes = 4096;

/// Moves to the stack the small arrays of `function` that it only loads and
/// stores.
void moveArraysToStack(Operation *function);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_SIMPLIFY_LOOPFORMS_H

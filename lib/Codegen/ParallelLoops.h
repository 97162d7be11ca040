//===- ParallelLoops.h - Helpers for parallel loops -------------*- C++ -*-===//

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

/// Replaces `loop` by a nest of `scf.for`, and returns the outermost.
scf::ForOp serialize(scf::ParallelOp loop);

/// Moves `loop` into the first side of a new `scf.if`, and puts a copy of it in
/// the second.
scf::IfOp duplicateInBranch(Operation *loop, Value condition);

/// Keeps LLVM from unrolling or vectorizing a loop.
void keepRolled(Operation *loop);

/// Runs `body` on lanes, for each number below `count`. Without `width`, the
/// vectorizer chooses how many.
Operation *emitSimd(Emitter &b, Value count, std::optional<int64_t> width,
                    function_ref<void(Value)> body);

/// Whether `op` is a loop of Python's `prange`, which Kin has yet to analyze.
bool isPrange(Operation *op);

/// Whether the program says that `op`'s iterations are independent, as it does
/// of a map or a kernel. Lanes then go across those, whatever they hold.
bool isElementLoop(Operation *op);

/// Whether `op` is a loop whose lanes and threads are Kin's to choose.
bool isOwnLoop(Operation *op);
bool hasOwnLoops(Operation *function);

/// The functions that the ops for which `isCaller` holds may reach.
SetVector<Operation *> findCallees(const SymbolTable &symbols,
                                   function_ref<bool(Operation *)> isCaller);

/// Replaces `op` with an `scf.parallel`, unless it works on tensors.
LogicalResult expandForall(scf::ForallOp op);

} // namespace mlir::kin

#endif // KIN_CODEGEN_PARALLELLOOPS_H

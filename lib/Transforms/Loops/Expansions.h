//===- Expansions.h - Rewrites to the ops that Kin lowers -------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_LOOPS_EXPANSIONS_H
#define KIN_TRANSFORMS_LOOPS_EXPANSIONS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::kin {

/// Checks that the operands of `op` agree in shape, unless it is marked
/// `kin.checked`, and marks it.
void checkShapes(linalg::LinalgOp op);

/// Whether the body of `op` lets its iterations run in any order: it reads no
/// memory that the op writes. On the host it must also have no effects, and
/// fail only if nobody will see the outputs.
bool hasIndependentBody(linalg::LinalgOp op, bool isOnHost);

/// When the parallel loops of a linalg op become an `scf.parallel`.
enum class Parallelism : uint8_t { Never, IfLarge, Always };

/// Replaces a linalg op on buffers with loops.
LogicalResult expandLinalgOp(linalg::LinalgOp op, Parallelism parallelism);

/// Replaces a softmax on buffers with serial loops, which allocate nothing.
void expandSoftmax(linalg::SoftmaxOp op);

/// Replaces a softmax on tensors or buffers with `linalg.generic`s.
void decomposeSoftmax(linalg::SoftmaxOp op);

/// Replaces an op of the `index` dialect with its `arith` equivalent, if any.
void expandIndexOp(Operation *op);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_LOOPS_EXPANSIONS_H

//===- Expansions.h - Rewrites to the ops that Kin lowers -------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_LOOPS_EXPANSIONS_H
#define KIN_TRANSFORMS_LOOPS_EXPANSIONS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::kin {

/// Replaces a linalg op on buffers with checks of its shapes, and loops.
LogicalResult expandLinalgOp(linalg::LinalgOp op);

/// The same for `linalg.softmax`, which upstream expands only on tensors.
void expandSoftmax(linalg::SoftmaxOp op);

/// Replaces an op of the `index` dialect with its `arith` equivalent, if any.
void expandIndexOp(Operation *op);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_LOOPS_EXPANSIONS_H

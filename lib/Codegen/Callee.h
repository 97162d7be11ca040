//===- Callee.h - The callee of a resolved map or reduction -----*- C++ -*-===//

#ifndef KIN_CODEGEN_CALLEE_H
#define KIN_CODEGEN_CALLEE_H

#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Builds a call of the callee of `site`, or the op that it names.
Operation *buildCallee(Emitter &b, DispatchSite site, ValueRange arguments);

/// Whether the elements of `op` may be reordered, and not only regrouped.
bool isCommutative(ReduceOp op);

} // namespace mlir::kin

#endif // KIN_CODEGEN_CALLEE_H

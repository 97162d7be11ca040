//===- Callee.h - The callee of a resolved map or reduction -----*- C++ -*-===//

#ifndef KIN_CODEGEN_CALLEE_H
#define KIN_CODEGEN_CALLEE_H

#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Builds a call of the callee of `site`, or the op that it names.
Operation *buildCallee(Emitter &b, DispatchSite site, ValueRange arguments);
/// The same with the op's own checks, for a pass after `kin-insert-checks`.
Values buildCheckedCallee(Emitter &b, DispatchSite site, ValueRange arguments);

/// Whether a reduction's elements may be reordered, and not only regrouped.
/// That is so if it combines them with one commutative op, as in `a + b`.
bool isCommutative(ReduceOp op);
/// The same for a region of `scf.reduce`.
bool isCommutative(Region &combiner);

} // namespace mlir::kin

#endif // KIN_CODEGEN_CALLEE_H

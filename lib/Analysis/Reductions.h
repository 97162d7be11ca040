//===- Reductions.h - Updates that may be regrouped -------------*- C++ -*-===//

#ifndef KIN_ANALYSIS_REDUCTIONS_H
#define KIN_ANALYSIS_REDUCTIONS_H

#include "Analysis/LoopAccesses.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

using ReductionKind = arith::AtomicRMWKind;

/// The kind of `op`, if it is commutative, and associative but for rounding.
std::optional<ReductionKind> getReductionKind(Operation *op);

/// The total of no terms, for an op that has these `flags`.
TypedAttr getIdentity(ReductionKind kind, Type type,
                      arith::FastMathFlags flags = {});

/// How `loop` accumulates into its variable `number`, if it does nothing else
/// with it, and if any grouping of the terms gives a result that is allowed.
std::optional<ReductionKind> matchReduction(scf::ForOp loop, unsigned number);

/// The same for the elements of an array, as in `a[k] += x`. `accesses` are all
/// those to the array. With `regroups`, floats need no flag to allow it.
std::optional<ReductionKind> matchArrayReduction(ArrayRef<ArrayAccess> accesses,
                                                 bool regroups);

/// The load whose value `store` changes and puts back, or null.
Operation *findUpdatedLoad(Operation *store);

} // namespace mlir::kin

#endif // KIN_ANALYSIS_REDUCTIONS_H

//===- Combiner.h - What a combiner does to each type -----------*- C++ -*-===//

#ifndef KIN_DIALECT_COMBINER_H
#define KIN_DIALECT_COMBINER_H

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::kin {

/// Upstream's name for `combiner` on an integer or float `type`, for use with
/// `arith::getReductionOp` and `memref.atomic_rmw`. Nothing if it has none.
std::optional<arith::AtomicRMWKind> getArithKind(Combiner combiner, Type type);

/// The value of `type` that `combiner`, which is not `exchange`, leaves others
/// unchanged by. For `min` and `max` of floats it is an infinity, and for `add`
/// it is a positive zero.
TypedAttr getIdentity(Combiner combiner, Type type);

/// Emits an error on `op` unless `combiner` applies to `type`, or that is a
/// type variable.
LogicalResult verifyCombiner(Operation *op, Combiner combiner, Type type);

} // namespace mlir::kin

#endif // KIN_DIALECT_COMBINER_H

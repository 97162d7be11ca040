//===- RewriteSite.h - Makes a site what its edge says ----------*- C++ -*-===//

#ifndef KIN_DISPATCH_REWRITESITE_H
#define KIN_DISPATCH_REWRITESITE_H

#include "Dispatch/Instance.h"
#include "mlir/IR/Builders.h"

namespace mlir::kin {

/// Rewrites `op`, which is the site of `edge` or a copy of it. `name` is the
/// symbol of the edge's target, if it has one.
void rewriteSite(const Instance &from, const Edge &edge, Operation *op,
                 StringAttr name);

/// Calls `target`, named `name`, with casts wherever its types differ.
SmallVector<Value> buildCall(OpBuilder &builder, Location loc,
                             const Instance &from, const Instance &target,
                             StringAttr name, ValueRange operands,
                             TypeRange results,
                             ArrayRef<NamedAttribute> attrs = {});

} // namespace mlir::kin

#endif // KIN_DISPATCH_REWRITESITE_H

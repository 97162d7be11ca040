//===- Instantiate.h - Turns a graph of instances into IR -------*- C++ -*-===//

#ifndef KIN_DISPATCH_INSTANTIATE_H
#define KIN_DISPATCH_INSTANTIATE_H

#include "Dispatch/InstanceGraph.h"

namespace mlir::kin {

/// Makes a function of each explored instance, none of which may have an error,
/// and removes what is no longer needed. The graph cannot be used afterwards.
void instantiate(InstanceGraph &graph, bool keepOverloads);

// Its steps in RewriteSite.cpp.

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

// Its steps in DeadSymbols.cpp.

/// The functions whose unresolved bodies a later run may need: those that have
/// overloads, those that overloads use, and so on down. Some may be resolved.
DenseSet<Operation *> findKeptFunctions(Program &program);

/// The top-level ops of the module to erase once `live` are resolved. `kept` is
/// empty unless the overloads are kept too.
SmallVector<Operation *> findDeadSymbols(InstanceGraph &graph,
                                         const DenseSet<Operation *> &live,
                                         const DenseSet<Operation *> &kept,
                                         bool keepOverloads);

} // namespace mlir::kin

#endif // KIN_DISPATCH_INSTANTIATE_H

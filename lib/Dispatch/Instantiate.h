//===- Instantiate.h - Turns a graph of instances into IR -------*- C++ -*-===//

#ifndef KIN_DISPATCH_INSTANTIATE_H
#define KIN_DISPATCH_INSTANTIATE_H

#include "Dispatch/InstanceGraph.h"

namespace mlir::kin {

/// Makes a function of each explored instance, none of which may have an error,
/// and removes what is no longer needed. The graph cannot be used afterwards.
void instantiate(InstanceGraph &graph, bool keepOverloads);

// Its steps in RewriteSite.cpp.

/// The symbol of each instance that has one.
using InstanceNames = DenseMap<const Instance *, StringAttr>;

/// Rewrites `op`, which is the site of `edge` or a copy of it.
void rewriteSite(const Instance &from, const Edge &edge, Operation *op,
                 const InstanceNames &names);

// Its steps in BuildCall.cpp.

/// Calls the target of `edge` from `caller`, with casts wherever the types
/// differ, and a test for each guard. Without a target it builds the op itself.
SmallVector<Value> buildCall(OpBuilder &builder, Location loc,
                             const HardwareNode *caller, const Edge &edge,
                             const InstanceNames &names, ValueRange operands,
                             TypeRange results,
                             ArrayRef<NamedAttribute> attrs = {});

/// Checks the sizes that the callee of `edge` takes to be equal.
void buildSizeChecks(OpBuilder &builder, Location loc, const Edge &edge,
                     ValueRange operands);

/// `value`, a memref or a tensor, as `type`.
Value castArray(OpBuilder &builder, Location loc, Value value, Type type);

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

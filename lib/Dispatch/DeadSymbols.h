//===- DeadSymbols.h - What resolve leaves behind ---------------*- C++ -*-===//

#ifndef KIN_DISPATCH_DEADSYMBOLS_H
#define KIN_DISPATCH_DEADSYMBOLS_H

#include "Dispatch/InstanceGraph.h"

namespace mlir::kin {

/// The functions whose unresolved bodies a later run may need: those that have
/// overloads, those that overloads use, and so on down. Some may be resolved.
DenseSet<Operation *> findKeptFunctions(Program &program);

/// The top-level ops of the module to erase once `live` are resolved. `kept` is
/// empty unless the overloads are kept too.
SmallVector<Operation *> findLeftovers(InstanceGraph &graph,
                                       const DenseSet<Operation *> &live,
                                       const DenseSet<Operation *> &kept,
                                       bool keepOverloads);

} // namespace mlir::kin

#endif // KIN_DISPATCH_DEADSYMBOLS_H

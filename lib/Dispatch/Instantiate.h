//===- Instantiate.h - Turns a graph of instances into IR -------*- C++ -*-===//

#ifndef KIN_DISPATCH_INSTANTIATE_H
#define KIN_DISPATCH_INSTANTIATE_H

#include "Dispatch/InstanceGraph.h"

namespace mlir::kin {

/// Makes a function of each explored instance, none of which may have an error,
/// and removes what is no longer needed. The graph cannot be used afterwards.
void instantiate(InstanceGraph &graph, bool keepOverloads);

} // namespace mlir::kin

#endif // KIN_DISPATCH_INSTANTIATE_H

//===- ApplyMoves.h - Writes down what offload decided ----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_DISPATCH_APPLYMOVES_H
#define KIN_TRANSFORMS_DISPATCH_APPLYMOVES_H

#include "Dispatch/InstanceGraph.h"

namespace mlir::kin {

/// A site of an instance, by its number, that moves.
struct Move {
  const Instance *instance;
  size_t site;
};

/// Places `moves` on `target` in the bodies that their instances are made from.
/// The others of `reached` keep their meaning. The graph cannot be used again.
void applyMoves(InstanceGraph &graph, ArrayRef<Move> moves,
                ArrayRef<Instance *> reached, const HardwareNode &target);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_DISPATCH_APPLYMOVES_H

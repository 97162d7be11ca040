//===- Offload.h - The steps of the pass kin-offload ------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_DISPATCH_OFFLOAD_H
#define KIN_TRANSFORMS_DISPATCH_OFFLOAD_H

#include "Dispatch/InstanceGraph.h"

namespace mlir::kin {

// Obstacles.cpp

/// Finds what keeps the code beneath a site from running on its hardware.
class Obstacles {
public:
  explicit Obstacles(InstanceGraph &graph) : graph(graph) {}

  /// Null if there is none.
  const Report *findBeneath(Instance &instance);

private:
  InstanceGraph &graph;
  size_t numJudged = 0;
  std::deque<Report> reports;
  DenseMap<unsigned, const Report *> byComponent;
};

/// Why `op` cannot be lowered for `hardware`, whatever its regions hold.
std::optional<Report> findObstacle(Operation *op, const HardwareNode &hardware);

/// The same for a dispatch that resolves to the op itself.
std::optional<Report> findPlainOpObstacle(const Edge &edge, Location loc);

/// Says so if `callee` is a declaration that has no code for `hardware`.
std::optional<Report> findMissingDefinition(const Instance &callee,
                                            const HardwareNode &hardware);

// ApplyMoves.cpp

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

#endif // KIN_TRANSFORMS_DISPATCH_OFFLOAD_H

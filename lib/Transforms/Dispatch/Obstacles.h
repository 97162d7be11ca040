//===- Obstacles.h - What keeps code from moving ----------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_DISPATCH_OBSTACLES_H
#define KIN_TRANSFORMS_DISPATCH_OBSTACLES_H

#include "Dispatch/InstanceGraph.h"

namespace mlir::kin {

/// Finds what keeps the code beneath a site from running on its hardware.
class Obstacles {
public:
  explicit Obstacles(InstanceGraph &graph) : graph(graph) {}

  /// Null if there is none.
  const Report *findBeneath(Instance &instance);
  /// Leaves aside the ops in its regions.
  std::optional<Report> findIn(Operation *op, const HardwareNode &hardware);
  /// For a dispatch that resolves to the op itself.
  std::optional<Report> findInPlainOp(const Edge &edge, Location loc);

private:
  std::optional<Report> findOwn(const Instance &instance);

  InstanceGraph &graph;
  size_t numJudged = 0;
  std::deque<Report> reports;
  DenseMap<unsigned, const Report *> byComponent;
};

/// Says so if `callee` is a declaration that has no code for `hardware`.
std::optional<Report> findUnlinked(const Instance &callee,
                                   const HardwareNode &hardware);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_DISPATCH_OBSTACLES_H

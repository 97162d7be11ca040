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

  /// Null if there is none. Code that `isPerItem` is run by a work item, and
  /// otherwise the host may drive it.
  const Report *findBeneath(Instance &instance, bool isPerItem);

  /// The same for a loop or a linalg op in `from`, whose sites have `edges`.
  std::optional<Report> findInRegion(const Instance &from, Operation *op,
                                     const HardwareNode &hardware,
                                     ArrayRef<Edge> edges);

private:
  struct Findings {
    const Report *obstacle = nullptr;
    /// What only the host can do for a device, such as an allocation.
    const Report *hostWork = nullptr;
  };

  void judgeExplored();
  void findInCode(const Instance &from, Operation *root,
                  const HardwareNode &hardware, ArrayRef<Edge> edges,
                  Findings &found);
  void addCallees(ArrayRef<Edge> edges, Findings &found);

  InstanceGraph &graph;
  size_t numJudged = 0;
  std::deque<Report> reports;
  DenseMap<unsigned, Findings> byComponent;
};

/// Why `op` cannot be lowered for `hardware`, whatever its regions hold.
std::optional<Report> findObstacle(Operation *op, const HardwareNode &hardware);

/// The same for a dispatch that resolves to the op itself.
std::optional<Report> findPlainOpObstacle(const Edge &edge, Location loc);

/// Says so if `callee` is a declaration that has no code for `hardware`.
std::optional<Report> findMissingDefinition(const Instance &callee,
                                            const HardwareNode &hardware);

// Scalars.cpp

/// Whether `op` is a linalg op of one element whose inputs are on the host.
bool isScalarWork(Operation *op);

// ApplyMoves.cpp

/// A site of an instance, by its number, that moves.
struct Move {
  const Instance *instance;
  size_t site;
  /// It moves as a loop or a linalg op, with no overload.
  bool isGenerated = false;
  /// It moves only as long as it gets an overload that the host cannot see.
  bool isGuarded = false;
};

/// Places `moves` on `target` in the bodies that their instances are made from.
/// The others of `reached` keep their meaning. The graph cannot be used again.
void applyMoves(InstanceGraph &graph, ArrayRef<Move> moves,
                ArrayRef<Instance *> reached, const HardwareNode &target);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_DISPATCH_OFFLOAD_H

//===- VectorPlan.h - Whether and how wide to vectorize ---------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_VECTORIZE_VECTORPLAN_H
#define KIN_TRANSFORMS_VECTORIZE_VECTORPLAN_H

#include "Transforms/Vectorize/InterleaveGroups.h"
#include "kin/Hardware/HardwareTree.h"

namespace mlir::kin {

/// Why a block stays scalar.
struct Obstacle {
  Location loc;
  std::string reason;
};

/// The decision to run a block on vector lanes, one independent run to a lane.
class VectorPlan {
public:
  /// `body` must be isolated from above. It is rewritten, with its meaning
  /// kept, to the forms of control flow that the vectorizer knows.
  VectorPlan(Block &body, ArrayRef<Variation> arguments);

  Block &getBody() const { return body; }
  const Uniformity &getUniformity() const { return uniformity; }
  const AccessRuns &getRuns() const { return runs; }

  /// Nothing if the block can be vectorized, and is expected to gain by it.
  const std::optional<Obstacle> &getObstacle() const { return obstacle; }

  /// How many lanes of the block's widest type fill a register of `cpu`.
  int64_t getLanesPerRegister(const HardwareNode &cpu) const;

  /// How many lanes to run at once: several registers' worth, so that their
  /// instructions hide each other's latency.
  int64_t chooseWidth(const HardwareNode &cpu) const;

  /// About how many instructions one run of `width` lanes takes.
  int64_t estimateVectorCost(const HardwareNode &cpu, int64_t width) const;

private:
  std::optional<Obstacle> findObstacle() const;
  std::string describeObstacle(Operation *op) const;
  std::optional<Obstacle> findScatteredLoop() const;
  std::optional<Obstacle> findSerialBottleneck() const;
  /// Whether `op` is a load or a store whose lanes may not be adjacent.
  bool isScattered(Operation *op) const;
  int64_t estimateVectorCost(Block &block, int64_t width,
                             int64_t registers) const;

  Block &body;
  Uniformity uniformity;
  AccessRuns runs;
  std::optional<Obstacle> obstacle;
};

/// Whether vectors can hold `type` in registers and move it to and from memory.
bool isLaneType(Type type);

/// Whether vector code runs `op` whole for one lane after another: an atomic,
/// or an `scf.execute_region` of loads, stores and arithmetic.
bool isSerial(Operation *op);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_VECTORPLAN_H

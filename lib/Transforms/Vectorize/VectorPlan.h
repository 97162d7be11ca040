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

/// Is told how many lanes `what` got, or why it stays scalar.
using ReportFn = function_ref<void(
    StringRef what, const std::optional<Obstacle> &obstacle, int64_t width)>;

/// The decision to run a block on vector lanes, one independent run to a lane.
class VectorPlan {
public:
  /// `body` must be isolated from above. It is rewritten, with its meaning
  /// kept, to the forms of control flow that the vectorizer knows.
  /// `leading` describes its first arguments, and the rest are uniform. Unless
  /// it `mustGain`, the caller judges whether lanes pay.
  VectorPlan(Block &body, ArrayRef<Variation> leading, bool mustGain = true);

  Block &getBody() const { return body; }
  const Uniformity &getUniformity() const { return uniformity; }
  const InterleaveGroups &getInterleaveGroups() const { return groups; }

  /// Nothing if the block can be vectorized, and is expected to gain by it.
  const std::optional<Obstacle> &getObstacle() const { return obstacle; }

  /// How many lanes to run at once: several registers' worth, so that their
  /// instructions hide each other's latency, but not many more than a loop has
  /// `trips`. It is 1 if there is an obstacle.
  int64_t chooseWidth(const HardwareNode &cpu,
                      std::optional<int64_t> trips) const;

  /// The fewest elements that are worth handing to another thread, as a
  /// multiple of `width`.
  int64_t chooseGrain(const HardwareNode &cpu, int64_t width) const;

  /// About how many instructions one run of `width` lanes takes.
  int64_t estimateVectorCost(const HardwareNode &cpu, int64_t width) const;

private:
  /// How many lanes of the block's widest type fill a register of `cpu`.
  int64_t getLanesPerRegister(const HardwareNode &cpu) const;
  std::optional<Obstacle> findObstacle(bool mustGain) const;
  std::string describeObstacle(Operation *op) const;
  std::optional<Obstacle> findScatteredLoop() const;
  std::optional<Obstacle> findScalarizedBottleneck() const;
  /// Whether `op` is a load or a store whose lanes may not be adjacent.
  bool isScattered(Operation *op) const;
  int64_t estimateVectorCost(Block &block, int64_t width,
                             int64_t registers) const;

  Block &body;
  Uniformity uniformity;
  InterleaveGroups groups;
  std::optional<Obstacle> obstacle;
};

/// Whether vectors can hold `type` in registers and move it to and from memory.
bool isLaneType(Type type);

/// Whether vector code runs `op` whole for one lane after another: an atomic,
/// or an `scf.execute_region` of loads, stores and arithmetic.
bool needsScalarization(Operation *op);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_VECTORPLAN_H

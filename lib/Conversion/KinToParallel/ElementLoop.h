//===- ElementLoop.h - A loop over independent elements ---------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_ELEMENTLOOP_H
#define KIN_CONVERSION_KINTOPARALLEL_ELEMENTLOOP_H

#include "Conversion/KinToParallel/Outliner.h"

namespace mlir::kin {

/// Runs a scalar body for each index of a range, on vector lanes if it can. The
/// body's first argument is the index, and the others are the same throughout.
class ElementLoop {
public:
  /// `longestRange` narrows the vectors, if no range can fill them.
  ElementLoop(const Outliner &outliner, ScalarBody scalar,
              std::optional<int64_t> longestRange = std::nullopt);

  /// The elements in one trip of the loop.
  int64_t getWidth() const { return width; }
  /// The fewest elements that are worth handing to another thread, in whole
  /// trips.
  int64_t getGrain() const { return grain; }
  bool canFail() const { return body.canFail(); }
  const VectorPlan &getPlan() const { return plan; }

  /// If asked to explain, says how wide `what` runs, or why it is scalar.
  void explain(const Outliner &outliner, StringRef what = "the loop",
               std::optional<Location> loc = {}) const {
    outliner.explain(what, plan.getObstacle(), width, loc);
  }

  /// Before an element fails, `noteIndex` has been given its index.
  void emit(Emitter &b, Value begin, Value end, ValueRange arguments,
            function_ref<void(Value)> noteIndex) const;

private:
  ScalarBody body;
  VectorPlan plan;
  int64_t width = 1;
  int64_t grain = 1;
};

/// The fewest runs of `block`, `lanes` at a time, that are worth handing to
/// another thread.
int64_t chooseGrain(Block &block, int64_t lanes);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_ELEMENTLOOP_H

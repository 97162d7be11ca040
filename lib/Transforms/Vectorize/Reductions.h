//===- Reductions.h - Vectorizes kin_cpu.reduce -----------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_VECTORIZE_REDUCTIONS_H
#define KIN_TRANSFORMS_VECTORIZE_REDUCTIONS_H

#include "Transforms/Vectorize/VectorPlan.h"
#include "kin/Dialect/CPU/CPU.h"

namespace mlir::kin {

/// How many elements a reduction combines as one vector. That is the same on
/// every CPU, so that all give the same bits.
struct ReductionPlan {
  /// `combiner` is isolated from above, and takes the two elements first.
  explicit ReductionPlan(Block &combiner);

  /// The fewest elements that are worth handing to another thread.
  int64_t chooseGrain() const;

  VectorPlan lanes;
  std::optional<Obstacle> obstacle;
  int64_t width = 1;
};

/// Emits `op` before it, on vector lanes if it can, and returns its result.
Value vectorizeReduction(cpu::ReduceOp op, ReportFn report);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_REDUCTIONS_H

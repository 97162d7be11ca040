//===- Fusion.h - Fuses linalg ops through their temporaries ----*- C++ -*-===//

#ifndef KIN_TRANSFORMS_ARRAYS_FUSION_H
#define KIN_TRANSFORMS_ARRAYS_FUSION_H

#include "Codegen/Inliner.h"
#include "Transforms/Arrays/Computation.h"
#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// One op, and the producers that it has taken in so far. Until `commit`, the
/// program does what it did.
class Fusion {
public:
  Fusion(Operation *consumer, Computation computation)
      : computation(std::move(computation)), consumer(consumer) {}

  /// Takes in each producer that nothing else needs, and that `isWanted`.
  void absorbAll(function_ref<bool(linalg::LinalgOp)> isWanted);
  /// Whether `producer` could compute each input that it fills.
  bool canAbsorb(linalg::LinalgOp producer) const;
  void absorb(linalg::LinalgOp producer);

  bool hasAbsorbed() const { return !absorbed.empty(); }

  /// Erases the consumer, which the caller has built anew, and the producers
  /// that are no longer needed. What they read now lives until `last` has run.
  void commit(Operation *last, bool explain);

  Computation computation;

private:
  Operation *consumer;
  SetVector<Operation *> absorbed;
};

/// Whether the body of `op` may fail.
bool hasChecks(Operation *op);

/// Fuses the linalg ops of `function` into each other.
void fuseProducers(FunctionOpInterface function, bool explain);

/// Has the producer of an assignment's source store into its target,
/// if it can. `node` runs the assignment.
void fuseIntoStore(MapOp store, Inliner &inliner, const HardwareNode &node,
                   bool explain);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_ARRAYS_FUSION_H

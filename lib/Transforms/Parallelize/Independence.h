//===- Independence.h - Whether a loop needs its order ----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_PARALLELIZE_INDEPENDENCE_H
#define KIN_TRANSFORMS_PARALLELIZE_INDEPENDENCE_H

#include "Analysis/Ranges.h"
#include "Transforms/Parallelize/LoopTest.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::kin {

/// A reason for a loop to run in order. It also names the location of a
/// variable that stands for such an element, which is what the user knows it
/// as.
inline constexpr StringLiteral kFlowDependence =
    "an iteration may read an element that another writes";

/// How the iterations of a loop share memory, given that its test passes.
struct Sharing {
  /// A `NameLoc` that says why they must run in order, or null.
  LocationAttr dependence;
  /// The stores to arrays of which each thread would need a copy, each with
  /// the name of its `ReductionKind`, or "scratch".
  SmallVector<std::pair<Operation *, StringRef>> privateStores;
};

/// Analyzes an `scf.for`, or a loop that is marked `kin.prange`. Unless there
/// is a dependence, it adds to `test` what the answer rests on. Emits an error
/// if a loop is trusted and its iterations are sure to collide.
FailureOr<Sharing> findSharing(LoopLikeOpInterface loop, Ranges &ranges,
                               AccessAnalysis &analysis, LoopTest &test,
                               bool mayPrivatize);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_PARALLELIZE_INDEPENDENCE_H

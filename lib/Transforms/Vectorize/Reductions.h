//===- Reductions.h - Combines contiguous elements --------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_VECTORIZE_REDUCTIONS_H
#define KIN_TRANSFORMS_VECTORIZE_REDUCTIONS_H

#include "Conversion/KinToParallel/Outliner.h"

namespace mlir::kin {

/// A function that combines the elements of a `memref<?xT>` with an associative
/// operation. How it groups them depends only on their number and type.
class Fold {
public:
  /// `combiner` takes two elements and then `captured`. If `isCommutative` is
  /// set, elements may also be reordered.
  Fold(const Outliner &outliner, const ScalarBody &combiner,
       ValueRange captured, bool isCommutative);

  ArrayRef<Value> getCaptured() const { return captured; }
  /// The fewest elements that are worth handing to another thread.
  int64_t getGrain() const { return grain; }

  struct Operands {
    Value elements, count;
    /// `seed` comes before the elements if `isSeeded`, an `i1`, is true.
    /// Otherwise there must be at least one element.
    Value seed, isSeeded;
    /// Where to leave a failing element's position, plus `firstIndex`.
    Value indexAddress, firstIndex;
  };

  /// Calls it. `mapping` gives the captured values at the insertion point.
  Value emitCall(Emitter &b, const Operands &operands,
                 const IRMapping &mapping) const;

private:
  func::FuncOp function;
  Values captured;
  int64_t grain;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_REDUCTIONS_H

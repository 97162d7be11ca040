//===- BlockedReduction.h - Reductions on the pool --------------*- C++ -*-===//
//
// The elements are cut into blocks of a size that does not depend on the
// threads. Any thread folds a block, and the caller folds those results in
// order.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_BLOCKEDREDUCTION_H
#define KIN_CONVERSION_KINTOPARALLEL_BLOCKEDREDUCTION_H

#include "Transforms/Vectorize/Reductions.h"

namespace mlir::kin {

struct BlockedReduction {
  /// One fold and initial value for each result.
  ArrayRef<Fold> folds;
  ValueRange initial;
  /// The number of elements, and of elements in a block, up to `capacity`.
  Value count, blockSize;
  int64_t capacity;
  /// The fewest elements that are worth handing to another thread.
  int64_t grain;
  /// What `produce` reads through its mapping.
  ValueRange captured;
  /// Makes a chunk's elements for each result, and returns their addresses. It
  /// is given a buffer for each, which it need not use.
  function_ref<Values(Emitter &, IRMapping &, Chunk, ValueRange)> produce;

  Values emit(Emitter &b, const Outliner &outliner) const;

  /// The most elements of each of `types` that a block may have.
  static int64_t chooseCapacity(TypeRange types);
};

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_BLOCKEDREDUCTION_H

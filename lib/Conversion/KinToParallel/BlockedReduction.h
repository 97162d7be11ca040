//===- BlockedReduction.h - Reductions on the pool --------------*- C++ -*-===//
//
// The elements are cut into blocks of a size that does not depend on the
// threads. Any thread reduces a block, and the caller reduces those results in
// order:
//
//   in parallel:  partial[0] = reduce(init, block 0)
//                 partial[k] = reduce(block k)
//   then:         result = reduce(partial)
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_BLOCKEDREDUCTION_H
#define KIN_CONVERSION_KINTOPARALLEL_BLOCKEDREDUCTION_H

#include "Conversion/KinToParallel/Outliner.h"

namespace mlir::kin {

/// A function that holds one `kin_cpu.reduce`, for the blocks and their results
/// to share.
class BlockReducer {
public:
  /// `combiner` takes two elements and then `captured`.
  BlockReducer(const Outliner &outliner, const ScalarBody &combiner,
               ValueRange captured, bool isCommutative);

  ArrayRef<Value> getCaptured() const { return captured; }
  /// The fewest elements that are worth handing to another thread.
  int64_t getGrain() const { return grain; }

  /// The first three are the op's operands. A failing element's position, plus
  /// `firstIndex`, is left at `indexAddress`. `mapping` gives the captured
  /// values at the insertion point.
  Value emitCall(Emitter &b, Value elements, Value seed, Value isSeeded,
                 Value indexAddress, Value firstIndex,
                 const IRMapping &mapping) const;

private:
  func::FuncOp function;
  Values captured;
  int64_t grain;
};

struct BlockedReduction {
  /// One reducer and initial value for each result.
  ArrayRef<BlockReducer> reducers;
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

//===- ElementLoop.h - A thread's loop over elements ------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_ELEMENTLOOP_H
#define KIN_CONVERSION_KINTOPARALLEL_ELEMENTLOOP_H

#include "Conversion/KinToParallel/Outliner.h"

namespace mlir::kin {

/// Runs a scalar body for each index of a range, as a `kin_cpu.simd`. The
/// body's first argument is the index, and the others are the same throughout.
class ElementLoop {
public:
  /// `trips` is the length of the longest range, if that is known.
  ElementLoop(const Outliner &outliner, ScalarBody scalar,
              std::optional<int64_t> trips = std::nullopt);

  /// The lanes that the vectorizer's cost model gives the loop. Chunks are
  /// multiples of it, so that no vector is split between two threads.
  int64_t getWidth() const { return width; }
  /// The fewest elements that are worth handing to another thread.
  int64_t getGrain() const { return grain; }
  Block &getBody() const { return body.getBlock(); }

  /// Before an element fails, `storeIndex` has been given its index.
  void emit(Emitter &b, Value begin, Value end, ValueRange arguments,
            function_ref<void(Value)> storeIndex) const;

private:
  ScalarBody body;
  std::optional<int64_t> trips;
  /// The width, if an earlier pass has chosen it.
  IntegerAttr lanes;
  int64_t width, grain;
};

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_ELEMENTLOOP_H

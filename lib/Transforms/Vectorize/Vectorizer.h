//===- Vectorizer.h - Runs a scalar block on vector lanes -------*- C++ -*-===//
//
// This is SPMD vectorization, as in ISPC: each lane is an independent run of
// the block. A uniform value stays a scalar, a linear one is its first lane and
// a stride, and only a varying one is a vector. A branch that lanes disagree on
// is if-converted, and a loop goes on until every lane has left it.
//
//   %x = load %a[%i]              %x = load %a[%i .. %i+8]
//   %y = if %x < 0 {              %m = %x < 0
//     yield load %b[%i]     =>    %t = masked load %b[%i .. %i+8], %m
//   } else { yield %x }           %y = select %m, %t, %x
//
// A lane that is masked off never loads, stores, traps or fails a check.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TRANSFORMS_VECTORIZE_VECTORIZER_H
#define KIN_TRANSFORMS_VECTORIZE_VECTORIZER_H

#include "Codegen/Emitter.h"
#include "Transforms/Vectorize/VectorPlan.h"

namespace mlir::kin {

/// A scalar value as it is in all the lanes.
struct Lanes {
  static Lanes uniform(Value value) { return {value, {}, {}}; }
  static Lanes linear(Value first, Value stride) { return {first, stride, {}}; }
  static Lanes varying(ValueRange parts) { return {{}, {}, parts}; }

  /// The first lane's value, unless it is varying.
  Value first;
  /// If it is linear, the difference from each lane to the next.
  Value stride;
  /// If it is varying, one vector, or two for a complex number.
  SmallVector<Value, 2> parts;
  /// Whether varying offsets are worth testing for being consecutive.
  bool mayBeAdjacent = false;
};

/// Emits the block of `plan`, which has no obstacle, for `width` lanes, and
/// returns the operands of its terminator, each as varying.
///
/// Only the first `count` lanes run. If checks fail, lower lanes carry on, and
/// the failure of the lowest is raised at the end, after `onFailure` has been
/// given that lane.
SmallVector<Lanes> vectorize(Emitter &b, const VectorPlan &plan, int64_t width,
                             ArrayRef<Lanes> arguments, Value count,
                             function_ref<void(Value)> onFailure = nullptr);

/// Loads `width` consecutive elements from `memref`, which has one dimension
/// and no gaps.
Lanes loadLanes(Emitter &b, Value memref, Value index, int64_t width);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_VECTORIZER_H

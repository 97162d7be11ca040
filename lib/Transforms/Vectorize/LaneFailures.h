//===- LaneFailures.h - Checks that fail in some lanes ----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_VECTORIZE_LANEFAILURES_H
#define KIN_TRANSFORMS_VECTORIZE_LANEFAILURES_H

#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Finds the failure that a scalar loop would have met first.
///
/// A lane that fails an early check may be above one that fails a later check,
/// so a failure cannot be raised at once. It is recorded, and stops that lane
/// and all above it. Any later failure is then in a lower lane, and replaces
/// it.
class LaneFailures {
public:
  /// The first `count` lanes start out running.
  LaneFailures(Emitter &b, Value count);

  /// How many lanes, from the first, are still running.
  Value getRunningCount();

  /// Records a failure of `check` in the lowest lane of `failed`, if any is
  /// set. `getValues` gives a vector for each value that the message shows.
  void record(CheckOp check, Value failed, function_ref<Values()> getValues);

  /// Raises the recorded failure, if any, after giving `onFailure` its lane.
  void raise(function_ref<void(Value)> onFailure);

private:
  Value load(int64_t slot);
  void store(int64_t slot, Value value);

  Emitter &b;
  Value count;
  /// A stack array. LLVM promotes it to registers, which saves passing its
  /// fields through every branch and loop.
  Value state;
  SmallVector<CheckOp> checks;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_VECTORIZE_LANEFAILURES_H

//===- LiveRanges.h - How long arrays stay on a device ----------*- C++ -*-===//
//
// A step is a launch, a map, a reduction or a call that runs on a device with
// memory of its own. Its plain arrays are copied there, and stay for later
// steps until the host may touch them.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TRANSFORMS_TRANSFERS_LIVERANGES_H
#define KIN_TRANSFORMS_TRANSFERS_LIVERANGES_H

#include "Analysis/ArrayAccesses.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::kin {

/// A plain array that a step takes.
struct StepArray {
  OpOperand *operand;
  Access access;
  /// The arrays of its stay that it may be a view of.
  SmallVector<Value, 2> origins;
};

/// Arrays that may overlap, and the ops of one block that they spend on a
/// device.
struct Stay {
  DeviceAttr device;
  /// They are copied in before the first of these ops, and back before the
  /// other.
  Operation *begin = nullptr;
  Operation *end = nullptr;
  /// Each is defined before `begin`.
  SetVector<Value> arrays;
  /// The views of them that steps may write. Each is defined before `end`.
  SetVector<Value> written;
  SmallVector<StepArray> uses;
};

/// The device that `op` is a step on, or null.
using StepFinder = function_ref<DeviceAttr(Operation *op)>;

/// Puts each plain array of each step in `function` in one stay. Of two stays
/// that meet at an op, the one that ends there comes first.
std::vector<Stay> planStays(FunctionOpInterface function, StepFinder findStep,
                            AccessAnalysis &accesses);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_LIVERANGES_H

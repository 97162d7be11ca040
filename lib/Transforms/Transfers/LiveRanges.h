//===- LiveRanges.h - When arrays are resident on a device ------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_TRANSFERS_LIVERANGES_H
#define KIN_TRANSFORMS_TRANSFERS_LIVERANGES_H

#include "Analysis/ArrayAccesses.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::kin {

/// An operand of a step that is an array in the host's memory.
struct DeviceUse {
  OpOperand *operand;
  Access access;
  /// The arrays of its live range that it may be a view of.
  SmallVector<Value, 2> sources;
};

/// Arrays that may alias, and the interval of one block during which they are
/// resident on a device.
struct LiveRange {
  DeviceAttr device;
  /// Uploads go before `begin`, and downloads before `end`.
  Operation *begin = nullptr;
  Operation *end = nullptr;
  /// The resident arrays. Each is defined before `begin`.
  SetVector<Value> arrays{};
  /// The views of them that steps may write. Each is defined before `end`.
  SetVector<Value> written{};
  SmallVector<DeviceUse> uses{};
};

/// Whether `operand`, of a step, is an array that has yet to get to the device.
bool needsTransfer(OpOperand &operand);

/// The device that runs `op`, or null if it is not a step.
using StepDeviceFn = function_ref<DeviceAttr(Operation *op)>;

/// Assigns each device use in `function` to one live range. Of two ranges that
/// meet at an op, the one that ends there comes first.
std::vector<LiveRange> planLiveRanges(FunctionOpInterface function,
                                      StepDeviceFn getStepDevice,
                                      AccessAnalysis &accesses);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_LIVERANGES_H

//===- DeviceBuffer.h - The device memory of a live range -------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_TRANSFERS_DEVICEBUFFER_H
#define KIN_TRANSFORMS_TRANSFERS_DEVICEBUFFER_H

#include "Codegen/Emitter.h"
#include "Transforms/Transfers/LiveRanges.h"

namespace mlir::kin {

/// What `view` is of `array`, made again of that array's `copy` on a device.
Value repeatViews(Emitter &b, Value view, Value array, Value copy);

/// Makes `array`, which is on a device, the `operand` of a step.
void passToStep(OpOperand &operand, Value array);

/// One allocation on a device, with room for the arrays of a live range.
class DeviceBuffer {
public:
  /// Emits the allocation. `symbols` is the module's table.
  DeviceBuffer(Emitter &b, const LiveRange &range, SymbolTable &symbols);

  /// The device's counterpart of `view`, which lies within one of `sources`.
  Value getDeviceView(Emitter &b, Value view, ArrayRef<Value> sources) const;

  /// Emits the deallocation.
  void release(Emitter &b) const;

private:
  /// A host address from `low` up to `high`, plus `shift`, is its offset in the
  /// buffer.
  struct HostSpan {
    Value low, high, shift;
  };

  DeviceAttr device;
  Value memory;
  /// The range's one dense array, if the buffer is simply a copy of that.
  Value original;
  DenseMap<Value, HostSpan> spans;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_DEVICEBUFFER_H

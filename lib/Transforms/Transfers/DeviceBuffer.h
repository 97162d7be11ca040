//===- DeviceBuffer.h - A stay's arrays in device memory --------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_TRANSFERS_DEVICEBUFFER_H
#define KIN_TRANSFORMS_TRANSFERS_DEVICEBUFFER_H

#include "Codegen/Emitter.h"
#include "Transforms/Transfers/LiveRanges.h"

namespace mlir::kin {

/// One block on a device with room for the arrays of a stay. They keep their
/// strides, and those that overlap at run time overlap there too.
class Mirror {
public:
  /// Allocates the block. `symbols` is the module's table.
  Mirror(Emitter &b, const Stay &stay, SymbolTable &symbols);

  /// `view`, which lies within one of `origins`, as it is on the device.
  Value translate(Emitter &b, Value view, ArrayRef<Value> origins) const;

  /// Frees the block.
  void release(Emitter &b) const;

private:
  /// The host's addresses from `low` up to `high` are `shift` away from their
  /// offsets in the block.
  struct Span {
    Value low, high, shift;
  };

  DeviceAttr device;
  Value block;
  /// Empty if the block is simply a copy of the stay's one dense array.
  DenseMap<Value, Span> spans;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_DEVICEBUFFER_H

//===- Segments.h - The ops that a group runs together ----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_KERNELS_SEGMENTS_H
#define KIN_TRANSFORMS_KERNELS_SEGMENTS_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// A kernel's collectives, and the control flow around them. The runs of other
/// ops between those are its segments.
class Spine {
public:
  explicit Spine(func::FuncOp kernel);

  bool contains(Operation *op) const { return ops.contains(op); }

  /// Visits inner ops first. `visit` may replace the op that it is given.
  void forEachOp(function_ref<void(Operation *)> visit) const;

  /// The op around `op`, or `op` itself, whose block is the kernel's or is
  /// directly in the spine.
  Operation *getOutermost(Operation *op) const;

  /// The first op of the segment that holds `op`; null if it is in the spine.
  Operation *getSegment(Operation *op) const {
    return segments.lookup(getOutermost(op));
  }

private:
  void findSegments(Block &block);

  func::FuncOp kernel;
  SetVector<Operation *> ops;
  DenseMap<Operation *, Operation *> segments;
};

/// The dimensions of `sizes` that are not known to be 1; the last, if all are.
SmallVector<size_t> getLongDimensions(ValueRange sizes);

/// The row-major number of `position` in `shape`.
Value toNumber(Emitter &b, ValueRange position, ValueRange shape);
Values toPosition(Emitter &b, Value number, ValueRange shape);

/// A work item's row-major number in its group, as an op that a loop over the
/// items can recognize. Both lists hold the long dimensions only.
Value emitItemNumber(Emitter &b, ValueRange ids, ValueRange local);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_KERNELS_SEGMENTS_H

//===- Segments.h - The parts of a kernel between barriers ------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_KERNELS_SEGMENTS_H
#define KIN_TRANSFORMS_KERNELS_SEGMENTS_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// Divides a kernel at the ops that synchronize its group: collectives, and the
/// control flow around them. Each run of other ops is a segment.
class Segments {
public:
  explicit Segments(func::FuncOp kernel);

  bool synchronizes(Operation *op) const { return ops.contains(op); }

  /// Visits inner ops first. `visit` may replace the op that it is given.
  void forEachSynchronizingOp(function_ref<void(Operation *)> visit) const;

  /// The ancestor of `op`, or `op` itself, whose parent is the kernel or a
  /// synchronizing op.
  Operation *getOutermost(Operation *op) const;

  /// The first op of the segment that holds `op`; null if `op` synchronizes.
  Operation *getSegment(Operation *op) const {
    return leaders.lookup(getOutermost(op));
  }

private:
  void findSegments(Block &block);

  func::FuncOp kernel;
  SetVector<Operation *> ops;
  DenseMap<Operation *, Operation *> leaders;
};

/// The dimensions of `sizes` that are not known to be 1; the last, if all are.
SmallVector<size_t> getNonUnitDimensions(ValueRange sizes);

/// A work item's row-major number in its group, as an op that a loop over the
/// items can recognize. Both lists hold the non-unit dimensions only.
Value emitItemNumber(Emitter &b, ValueRange ids, ValueRange local);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_KERNELS_SEGMENTS_H

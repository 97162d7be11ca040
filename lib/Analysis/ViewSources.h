//===- ViewSources.h - Which arrays a view comes from -----------*- C++ -*-===//

#ifndef KIN_ANALYSIS_VIEWSOURCES_H
#define KIN_ANALYSIS_VIEWSOURCES_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// The memref of a load or a store; null for other ops.
TypedValue<MemRefType> getAccessedMemRef(Operation *op);

/// The indices of a load or a store.
ValueRange getAccessIndices(Operation *op);

/// The array that `view` is directly made from, or null. Unlike upstream's
/// `ViewLikeOpInterface`, it counts only views that stay within their source.
Value getViewSource(Value view);

/// `array` before any `memref.cast` between ranked types.
Value stripCasts(Value array);

/// `array` before any views that have all of its elements.
Value getWholeSource(Value array);

/// The array at the end of the chain of `getViewSource`.
Value getRootArray(Value array);

/// The same through views of any kind, which may reach all of its memory.
Value getUnderlyingArray(Value array);

/// The `memref.alloc` or `memref.alloca` that makes the underlying array, or
/// null.
Operation *findAllocation(Value array);

/// Whether two arrays may share memory, as far as the IR alone shows.
bool mayOverlap(Value first, Value second);

/// The first of `arrays` on the chain of `getViewSource`, `view` itself
/// included, or null.
Value findViewSourceIn(Value view, const SetVector<Value> &arrays);

/// Whether `array` is a view of an allocation that its function makes.
bool isLocalAllocation(Value array);

/// Whether `array` is a view of an allocation in the block of `op`, which
/// nothing has used before `op`.
bool isUninitializedAt(Value array, Operation *op);

/// Whether `array` is a view of an allocation in the block of `op`, which
/// nothing uses from `op` on, except to free it.
bool isDeadAt(Value array, Operation *op);

/// The arrays from outside an op that an array inside it may be a view of.
struct OuterSources {
  SmallVector<Value, 2> arrays;
  /// Whether the view covers all of its source, whichever that is.
  bool isWhole = true;
};

/// Follows `array` back through views and incoming values until it leaves
/// `scope`. Returns nothing if a path ends anywhere else.
std::optional<OuterSources> findOuterSources(Value array, Operation *scope);

} // namespace mlir::kin

#endif // KIN_ANALYSIS_VIEWSOURCES_H

//===- ViewSources.h - What an array is a view of ---------------*- C++ -*-===//

#ifndef KIN_ANALYSIS_VIEWSOURCES_H
#define KIN_ANALYSIS_VIEWSOURCES_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// The array that `view` is made from by an op that reaches no element outside
/// it, or null.
Value getViewed(Value view);

/// `array` before any `memref.cast` between ranked types.
Value stripCasts(Value array);

/// The end of the chain of `getViewed`.
Value getBase(Value array);

/// Whether `array` is a view of an allocation that its function makes.
bool isLocal(Value array);

/// Whether `array` is a view of an allocation in the block of `op`, which
/// nothing has used before `op`.
bool isFreshAt(Value array, Operation *op);

/// Whether `array` is a view of an allocation in the block of `op`, which
/// nothing uses from `op` on, except to free it.
bool isDeadAt(Value array, Operation *op);

/// The arrays, defined outside `scope`, that one inside it may be a view of.
struct Origins {
  SmallVector<Value, 2> arrays;
  /// Whether it has all the elements of whichever it is.
  bool isWhole = true;
};

/// Nothing if they are not all known.
std::optional<Origins> findOrigins(Value array, Operation *scope);

} // namespace mlir::kin

#endif // KIN_ANALYSIS_VIEWSOURCES_H

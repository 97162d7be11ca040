//===- MapNest.h - Strided arrays of one shape ------------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOGPU_MAPNEST_H
#define KIN_CONVERSION_KINTOGPU_MAPNEST_H

#include "Codegen/Emitter.h"

namespace mlir::kin {

/// The arrays of a map or a reduction, broadcast to one shape.
class MapNest {
public:
  /// The first `numInputs` arrays may be broadcast; the others have `shape`.
  MapNest(Emitter &b, ValueRange arrays, size_t numInputs, ValueRange shape);

  /// Puts the dimensions in the order that an output has in memory, so that
  /// neighbouring work items access neighbouring elements.
  void orderByOutput(Emitter &b);

  /// Calls `use` with views of the arrays, which keep the order of their
  /// elements. If each is contiguous or a single element, they have one
  /// dimension and a constant stride, so finding an element takes no division.
  void withViews(Emitter &b, function_ref<void(ValueRange)> use) const;

private:
  Values arrays, shape;
  size_t numInputs;
  SmallVector<Values> strides;
};

/// A view of the memory of `array`, from `offset` elements after its first if
/// that is not null. Its type says little, so that sites can share kernels.
Value makeView(Emitter &b, Value array, ValueRange sizes, ValueRange strides,
               Value offset = {});

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_MAPNEST_H

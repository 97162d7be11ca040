//===- MapRules.h - What a map asks of its arrays ---------------*- C++ -*-===//
//
// The errors have the codes and the words of those in lib/Runtime/Map.c.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CODEGEN_MAPS_MAPRULES_H
#define KIN_CODEGEN_MAPS_MAPRULES_H

#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Emits the checks of a map's shapes, and returns the outputs' shape.
Values checkMapShapes(Emitter &b, MapOp op);

/// Emits the checks that no two elements of the outputs share a byte. `search`
/// settles that for one array or two, where cheap tests have not.
void checkMapOutputs(Emitter &b, MapOp op,
                     function_ref<Value(ValueRange)> search);

/// An `i1` that is false only if no element of `input` is written before it is
/// read, in whatever order the map visits them.
Value mayClobber(Emitter &b, Value input, Value output);

/// The strides that broadcast `array` to `rank` dimensions.
Values getBroadcastStrides(Emitter &b, Value array, size_t rank);

/// The indices of the element that is `flat` from the first, in row-major
/// order.
Values toIndices(Emitter &b, Value flat, ValueRange shape);

/// Builds the callee of `site`, with its checks if it is an op.
Values emitCallee(Emitter &b, DispatchSite site, ValueRange arguments);

inline bool isArray(Value value) { return isa<MemRefType>(value.getType()); }

} // namespace mlir::kin

#endif // KIN_CODEGEN_MAPS_MAPRULES_H

//===- MapRules.h - The rules of a map, as IR -------------------*- C++ -*-===//
//
// On the host, Runtime/Arrays/Map.c applies these rules. This emits them for
// code that cannot call it: the output of --kin-to-loops and --kin-to-gpu, and
// the inline loops of an assignment. Each lowering takes the same steps:
//
//   checkMapShapes        Inputs broadcast to the outputs' one shape.
//   checkMapOutputs       No two elements of the outputs share a byte.
//   copyClobberedInputs   Without a heap, a `Direction` stands in for this.
//   loadInputs and applyCallee, in a loop or a kernel of its own choice.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CODEGEN_MAPS_MAPRULES_H
#define KIN_CODEGEN_MAPS_MAPRULES_H

#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"

namespace mlir::kin {

inline bool isArray(Value value) { return isa<MemRefType>(value.getType()); }

/// How a broken rule is reported: by a `kin.check` with the runtime's code and
/// words, or by a `cf.assert`, whose message cannot show a shape.
enum class Reporting { Check, Assert };

/// Returns the outputs' shape.
Values checkMapShapes(Emitter &b, MapOp op, Reporting reporting);
/// The same for an assignment that has a source, in NumPy's terms.
void checkAssignment(Emitter &b, MapOp op);
void checkMapOutputs(Emitter &b, MapOp op, Reporting reporting, bool hasHeap);

/// The operands with which to allocate an array of the shape of `array`.
Values getDynamicSizes(Emitter &b, Value array);
/// A dense copy of `array` in a new `memref.alloc`.
Value cloneOnHeap(Emitter &b, Value array);

/// An input that is a copy, which must be freed, if `isCopy` holds.
struct InputCopy {
  Value isCopy, array;
};

/// Makes `op` read a dense `clone` of each input that it may clobber.
SmallVector<InputCopy> copyClobberedInputs(Emitter &b, MapOp op,
                                           function_ref<Value(Value)> clone);

/// Visits the outputs' positions in row-major order, or else in its reverse.
void forEachPosition(Emitter &b, MapOp op, Value isBackwards,
                     function_ref<void(ValueRange)> body);

/// The callee's arguments at `position`. Without `mayBroadcast`, each input is
/// known to have the outputs' shape.
Values loadInputs(Emitter &b, MapOp op, ValueRange position,
                  bool mayBroadcast = true);

/// Builds the callee, and stores its results at `position`.
Operation *applyCallee(Emitter &b, MapOp op, ValueRange arguments,
                       ValueRange position);

} // namespace mlir::kin

#endif // KIN_CODEGEN_MAPS_MAPRULES_H

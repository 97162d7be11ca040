//===- Arrays.h - Whole-array code on buffers -------------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_ARRAYS_ARRAYS_H
#define KIN_TRANSFORMS_ARRAYS_ARRAYS_H

#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"

namespace mlir::kin {

//===----------------------------------------------------------------------===//
// Counts.cpp
//===----------------------------------------------------------------------===//

/// Makes a plain temporary of each counted array whose references all end in
/// the block of code that allocates it.
void makeTemporaries(Operation *function);

/// Replaces `kin.allocate`, `kin.retain` and `kin.release` with blocks of bytes
/// that end in their counts.
void expandCounts(Operation *function);

/// Moves the small temporaries of constant size for which `mayMove` holds to
/// the stack.
void moveTemporariesToStack(Operation *function,
                            function_ref<bool(Operation *)> mayMove);

//===----------------------------------------------------------------------===//
// Shapes.cpp
//===----------------------------------------------------------------------===//

/// The size of a dimension, as the op that decided it has it.
Value getSize(Emitter &b, Value array, int64_t dim);

/// Replaces each `memref.dim` in `function` with `getSize`.
void resolveSizes(Operation *function);

/// Whether `size` is 1 unless it is 0.
bool isAtMostOne(Value size);

/// Replaces each `kin.broadcast_shapes` with the checks that are still open.
/// Sizes that are known to be equal become the same value.
void expandShapes(Operation *function);

/// Replaces `op` with upstream's views.
void expandBroadcast(BroadcastOp op);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_ARRAYS_ARRAYS_H

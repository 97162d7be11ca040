//===- Tensors.h - From tensors to buffers ----------------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_TENSORS_TENSORS_H
#define KIN_TRANSFORMS_TENSORS_TENSORS_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::kin {

/// Whether `root`, or an op in it, takes or makes a tensor.
bool hasTensors(Operation *root);

//===----------------------------------------------------------------------===//
// TensorChecks.cpp
//===----------------------------------------------------------------------===//

/// Checks the sizes that an op on tensors takes for granted. Once ops are fused
/// or folded, nothing says what those were.
void checkTensorOp(Operation *op);

//===----------------------------------------------------------------------===//
// ElementwiseFusion.cpp
//===----------------------------------------------------------------------===//

/// Is told that the op at the first location becomes part of the second.
using FusionListener = function_ref<void(Location, Location)>;

/// Fuses the `linalg.generic`s of `function`, also across reshapes.
void fuseElementwise(FunctionOpInterface function, FusionListener listener);

//===----------------------------------------------------------------------===//
// Placements.cpp
//===----------------------------------------------------------------------===//

/// Runs `rewrite`. What it makes of a linalg op with `kin.hardware` has that
/// too, and if there is any such op, what it makes of the others has
/// `kin.stays`.
void withPlacementsKept(Operation *function, function_ref<void()> rewrite);

/// Meanwhile, this tells the places of two ops apart, by their locations.
Attribute getPlacementTag(Location loc);
Location withoutPlacement(Location loc);

//===----------------------------------------------------------------------===//
// Destinations.cpp
//===----------------------------------------------------------------------===//

/// A `tensor.empty` with the type and the sizes of `like`.
Value createEmptyLike(Emitter &b, Value like);

/// A constant of the one number that `tensor` holds everywhere; or null.
Value createSplatElement(Emitter &b, Value tensor);

/// Arranges `function` for bufferization: no two ops share a destination, and
/// what is padded or inserted is computed in place.
void arrangeDestinations(FunctionOpInterface function);

//===----------------------------------------------------------------------===//
// Deallocate.cpp
//===----------------------------------------------------------------------===//

/// Marks the memrefs that `function` has before it is bufferized. Their
/// lifetimes are the program's own business.
void markOwnMemRefs(FunctionOpInterface function);

/// Frees the buffers that bufferization has made since then.
LogicalResult deallocate(FunctionOpInterface function);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TENSORS_TENSORS_H

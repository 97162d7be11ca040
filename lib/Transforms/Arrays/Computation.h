//===- Computation.h - A linalg op while it is fused ------------*- C++ -*-===//
//
// Here an input is an array before any view that its indices can express, and
// a dimension may be *stretched*: if its size is 1 at run time, its index is 0.
// Stretching composes, which views of stride 0 would not. They are made last.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TRANSFORMS_ARRAYS_COMPUTATION_H
#define KIN_TRANSFORMS_ARRAYS_COMPUTATION_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::kin {

/// An array, and the element of it that each iteration takes.
struct Subscript {
  /// Looks through the casts, transposes and broadcasts that `view` is made by.
  static Subscript get(Emitter &b, Value view, ArrayRef<AffineExpr> indices);

  bool operator==(const Subscript &) const = default;

  Value array;
  /// Each is a loop, or a constant.
  SmallVector<AffineExpr> indices;
  llvm::SmallBitVector isStretched;
};

struct Computation {
  /// Whether `op` has one output, and subscripts that are that simple.
  static bool canHold(linalg::LinalgOp op);

  /// Copies the body of `op`. What it needs to know of sizes is emitted at `b`.
  Computation(Emitter &b, linalg::LinalgOp op);
  /// An elementwise one that fills `output`. Its body is still empty.
  Computation(Emitter &b, Value output);

  /// The element that `input` gives the body.
  Value read(const Subscript &input);
  /// Computes the element of `input` in place, as its `producer` would have.
  void absorb(Emitter &b, Subscript input, const Computation &producer);

  /// Whether each element of `input` is read once, unless that is stretched.
  bool readsOnce(const Subscript &input) const;

  /// A `kin.broadcast` of the array of `input`, if it needs one.
  Value getView(Emitter &b, const Subscript &input) const;
  /// Emits it as a `linalg.generic`, which takes its body.
  linalg::GenericOp build(Emitter &b, DictionaryAttr marks) &&;

  Values extents;
  SmallVector<utils::IteratorType> iterators;
  SmallVector<Subscript, 2> inputs;
  Subscript output;
  /// Its arguments are the element of the output, and then those of the inputs.
  std::unique_ptr<Block> body = std::make_unique<Block>();
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_ARRAYS_COMPUTATION_H

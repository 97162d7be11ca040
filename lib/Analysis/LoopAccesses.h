//===- LoopAccesses.h - The memory that a loop touches ----------*- C++ -*-===//

#ifndef KIN_ANALYSIS_LOOPACCESSES_H
#define KIN_ANALYSIS_LOOPACCESSES_H

#include "Analysis/ArrayAccesses.h"
#include "Analysis/Polynomial.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::kin {

/// An op's use of an array that exists before the loop starts.
struct ArrayAccess {
  Operation *op;
  Value array;
  /// One for each dimension. It is empty where the op may touch any index, as a
  /// call that is passed a row does.
  SmallVector<std::optional<Polynomial>, 2> subscripts;
  bool reads, writes;
};

/// Arrays that an iteration makes for itself are left out.
struct LoopAccesses {
  LoopAccesses(Operation *loop, AccessAnalysis &analysis);

  /// Whether all that the loop writes is freed if it fails, so that nobody can
  /// tell how far it got.
  bool isFailureInvisible() const;

  /// In program order, by array.
  llvm::MapVector<Value, SmallVector<ArrayAccess, 2>> arrays;
  SetVector<Value> written;
  /// An op whose effects are not among those, if there is any.
  Operation *opaque = nullptr;

private:
  void visit(Operation *op, Operation *loop, AccessAnalysis &analysis);
  void add(ArrayAccess access, Operation *loop);
};

/// `asPolynomial`, of what may be an attribute.
Polynomial toPolynomial(OpFoldResult bound);

/// Whether `op` has the array and the indices of `access`, a load or a store.
bool isSameElement(Operation *op, Operation *access);

/// Whether `value` is defined outside `op`.
inline bool isDefinedOutside(Value value, Operation *op) {
  return !op->isAncestor(value.getParentBlock()->getParentOp());
}

} // namespace mlir::kin

#endif // KIN_ANALYSIS_LOOPACCESSES_H

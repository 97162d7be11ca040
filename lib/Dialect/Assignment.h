//===- Assignment.h - The marks of a map that is an assignment --*- C++ -*-===//

#ifndef KIN_DIALECT_ASSIGNMENT_H
#define KIN_DIALECT_ASSIGNMENT_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// The map stands for a loop in row-major order, as `target[...] = source`.
inline constexpr StringLiteral kAssignAttrName = "kin.assign";
/// Such a map may not allocate a copy of its source.
inline constexpr StringLiteral kInPlaceAttrName = "kin.in_place";

inline bool isAssignment(Operation *op) { return op->hasAttr(kAssignAttrName); }

/// The input arrays of an assignment other than its target. There is at most
/// one.
inline SmallVector<Value> getSources(MapOp op) {
  return llvm::filter_to_vector(op.getInputs(), [&](Value input) {
    return isa<MemRefType>(input.getType()) && input != op.getOutputs().front();
  });
}

} // namespace mlir::kin

#endif // KIN_DIALECT_ASSIGNMENT_H

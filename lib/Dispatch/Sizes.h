//===- Sizes.h - Which sizes a call's ops take to be equal ------*- C++ -*-===//

#ifndef KIN_DISPATCH_SIZES_H
#define KIN_DISPATCH_SIZES_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// A dimension of an argument.
struct ArgumentSize {
  unsigned argument, dim;
};

/// What some pure ops imply about the shapes of their arguments and results. An
/// overload stands in for the ops, and would otherwise lose that.
struct SizeRelations {
  /// Reads the linalg ops, `tensor.empty`s and casts of `body`.
  SizeRelations(Block &body, ValueRange results);

  /// The sizes that must agree.
  SmallVector<std::pair<ArgumentSize, ArgumentSize>> equal;
  /// For each dimension of each result, an argument's that is the same, if any.
  SmallVector<SmallVector<std::optional<ArgumentSize>>> results;
};

/// The message of a check that `size`, of an operand of `callee`, has failed.
/// Its values are that size, and what `problem` shows.
std::string
formatShapeMismatch(StringRef callee, ArgumentSize size,
                    StringRef problem = "where the others need {1}");

} // namespace mlir::kin

#endif // KIN_DISPATCH_SIZES_H

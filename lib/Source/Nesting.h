//===- Nesting.h - Finding what is nested too deeply ------------*- C++ -*-===//

#ifndef KIN_SOURCE_NESTING_H
#define KIN_SOURCE_NESTING_H

#include "mlir/IR/Operation.h"

#include <optional>

namespace mlir::kin {

/// Where text exceeds a limit, counted from 1, and which.
struct UnsafeText {
  size_t line;
  size_t column;
  std::string message;
};

/// The first place in MLIR text that is more than `kMaxNesting` brackets deep,
/// in an affine expression that is too long, or in a type that crashes
/// upstream, if any is. An alias is as deep as the text that it stands for.
std::optional<UnsafeText> findUnsafeText(StringRef text);

/// Why upstream may fail on the text at `rest`, which follows `before`: a
/// symbol, the `=` of a list, or the `<` of a type or an attribute. Empty if it
/// will not.
StringRef explainHazard(StringRef before, StringRef rest);

/// What is wrong with nesting beyond `kMaxNesting`.
std::string describeDeepNesting();

/// An op inside more than `kMaxNesting` regions of `root`, or null.
Operation *findDeepOp(Operation *root);

/// Erases all that is in `root`, without the recursion of a destructor.
void clearRegions(Operation *root);

} // namespace mlir::kin

#endif // KIN_SOURCE_NESTING_H

//===- Nesting.h - Finding what is nested too deeply ------------*- C++ -*-===//

#ifndef KIN_SOURCE_NESTING_H
#define KIN_SOURCE_NESTING_H

#include "mlir/IR/Operation.h"

#include <optional>

namespace mlir::kin {

/// The first position in MLIR text that is more than `kMaxNesting` brackets
/// deep, if any is. An alias counts as the text that it stands for.
std::optional<size_t> findDeepText(StringRef text);

/// An op inside more than `kMaxNesting` regions of `root`, or null.
Operation *findDeepOp(Operation *root);

/// Erases all that is in `root`, without the recursion of a destructor.
void clearRegions(Operation *root);

} // namespace mlir::kin

#endif // KIN_SOURCE_NESTING_H

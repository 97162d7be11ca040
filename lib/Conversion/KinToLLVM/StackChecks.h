//===- StackChecks.h - An error in place of a stack overflow ----*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOLLVM_STACKCHECKS_H
#define KIN_CONVERSION_KINTOLLVM_STACKCHECKS_H

#include "Codegen/RuntimeSymbols.h"

namespace mlir::kin {

/// What the checks call for the lowest address that they allow.
inline constexpr StringLiteral kStackLimitName = "kin_stack_limit";

/// Adds a `kin.check` of the stack wherever the `llvm.func`s of `module` could
/// take more than a little of it. Returns the functions that may recurse.
DenseSet<Operation *> insertStackChecks(ModuleOp module,
                                        RuntimeSymbols &symbols);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOLLVM_STACKCHECKS_H

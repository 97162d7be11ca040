//===- HostFailures.h - Failed checks in host code --------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOLLVM_HOSTFAILURES_H
#define KIN_CONVERSION_KINTOLLVM_HOSTFAILURES_H

#include "Codegen/RuntimeSymbols.h"

namespace mlir::kin {

/// Makes a failed check or allocation, on the heap or on the stack, return to
/// the caller as kin-c/Runtime.h describes. `module` holds only the LLVM
/// dialect and `kin.check`s of `i64` values.
LogicalResult lowerHostFailures(ModuleOp module);

// Its step in StackChecks.cpp.

/// What code calls for the address of its thread's status.
inline constexpr StringLiteral kStatusName = "kin_status";
/// What the checks call for the lowest address that they allow.
inline constexpr StringLiteral kStackLimitName = "kin_stack_limit";

/// Adds a `kin.check` of the stack wherever the `llvm.func`s of `module` could
/// take more than a little of it. Returns the functions that may recurse.
DenseSet<Operation *> insertStackChecks(ModuleOp module,
                                        RuntimeSymbols &symbols);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOLLVM_HOSTFAILURES_H

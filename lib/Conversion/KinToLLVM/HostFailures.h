//===- HostFailures.h - Failed checks in host code --------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOLLVM_HOSTFAILURES_H
#define KIN_CONVERSION_KINTOLLVM_HOSTFAILURES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::kin {

/// Makes a failed check or allocation, on the heap or on the stack, return to
/// the caller as kin-c/Runtime.h describes. `module` holds only the LLVM
/// dialect and `kin.check`s of `i64` values.
LogicalResult lowerHostFailures(ModuleOp module);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOLLVM_HOSTFAILURES_H

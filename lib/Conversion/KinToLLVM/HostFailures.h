//===- HostFailures.h - Returns run-time errors to the caller ---*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOLLVM_HOSTFAILURES_H
#define KIN_CONVERSION_KINTOLLVM_HOSTFAILURES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::kin {

/// Applies the convention of kin-c/Runtime.h to a module that holds only the
/// LLVM dialect and `kin.check`s of `i64` values. A failed check or allocation,
/// on the heap or on the stack, records its error and returns, and so does each
/// caller that may see one.
LogicalResult returnFailures(ModuleOp module);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOLLVM_HOSTFAILURES_H

//===- Booleans.h - Booleans in memory --------------------------*- C++ -*-===//

#ifndef KIN_CONVERSION_LLVMCOMMON_BOOLEANS_H
#define KIN_CONVERSION_LLVMCOMMON_BOOLEANS_H

#include "mlir/IR/Operation.h"

namespace mlir::kin {

/// Makes each `llvm.load` and `llvm.store` of an `i1` one of a byte. NumPy
/// takes any byte but 0 for true, and LLVM assumes that an `i1` is 0 or 1.
void accessBooleansAsBytes(Operation *root);

} // namespace mlir::kin

#endif // KIN_CONVERSION_LLVMCOMMON_BOOLEANS_H

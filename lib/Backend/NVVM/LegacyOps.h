//===- LegacyOps.h - The operations that libNVVM knows ----------*- C++ -*-===//

#ifndef KIN_BACKEND_NVVM_LEGACYOPS_H
#define KIN_BACKEND_NVVM_LEGACYOPS_H

#include "llvm/IR/Module.h"

namespace mlir::kin::nvvm {

/// Rewrites what is newer than LLVM 7, where it can be done exactly, and keeps
/// libNVVM from fusing arithmetic that lacks the flag `contract`. The module
/// is then fit only for printing.
void replaceNewOps(llvm::Module &module);

/// Whether libNVVM has the intrinsic `function`, with the same meaning.
bool isLegacyIntrinsic(const llvm::Function &function);

} // namespace mlir::kin::nvvm

#endif // KIN_BACKEND_NVVM_LEGACYOPS_H

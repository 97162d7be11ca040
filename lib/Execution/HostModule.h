//===- HostModule.h - From a module to LLVM IR for the host -----*- C++ -*-===//
//
// The steps that running an entry and building a library share.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_EXECUTION_HOSTMODULE_H
#define KIN_EXECUTION_HOSTMODULE_H

#include "Execution/HostLinks.h"
#include "kin/Pipelines/Pipelines.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::kin {

/// Lowers what `entries` reach, with a pipeline that is added to `pm`, and
/// returns what they have become. Adds the files that they link to `links`.
FailureOr<SmallVector<LLVM::LLVMFuncOp>>
lowerEntries(ArrayRef<func::FuncOp> entries, const LoweringOptions &options,
             PassManager &pm, HostLinks &links);

/// The triple of a module whose entries have been lowered.
llvm::Triple getTriple(ModuleOp lowered);

/// Makes every definition internal. Each is renamed too: the back end calls
/// library functions such as `exp` and `memcpy` by name, and would get the
/// user's.
void internalize(llvm::Module &module);

/// Merges the bitcode of `links` into `module` as a private part of it, or else
/// compiles it to join their objects.
LogicalResult linkBitcode(llvm::Module &module, HostLinks &links,
                          CodeGen &codeGen);

} // namespace mlir::kin

#endif // KIN_EXECUTION_HOSTMODULE_H

//===- HostLowering.h - From a module to LLVM IR for the host ---*- C++ -*-===//
//
// The steps that running an entry and building a library share.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_EXECUTION_COMPILE_HOSTLOWERING_H
#define KIN_EXECUTION_COMPILE_HOSTLOWERING_H

#include "Execution/Compile/HostLinks.h"
#include "kin/Pipelines/Pipelines.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::kin {

/// Lowers what some entries reach, in two steps. Each runs its own passes in a
/// pass manager that may be instrumented.
class HostLowering {
public:
  HostLowering(ModuleOp module, const LoweringOptions &options, PassManager &pm)
      : module(module), options(options), pm(pm) {}

  /// Drops what `entries` do not reach, and dispatches the rest.
  LogicalResult resolve(ArrayRef<func::FuncOp> entries);

  /// An entry's name once it is resolved, which renames one such as `free`.
  StringAttr getEntryName(size_t index) const { return names[index].first; }

  /// Returns what the entries have become, and adds their files to `links`.
  FailureOr<SmallVector<LLVM::LLVMFuncOp>> lower(HostLinks &links);

private:
  ModuleOp module;
  const LoweringOptions &options;
  PassManager &pm;
  SmallVector<std::pair<StringAttr, Location>> names;
};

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

#endif // KIN_EXECUTION_COMPILE_HOSTLOWERING_H

//===- HostLowering.h - From a module to LLVM IR for the host ---*- C++ -*-===//
//
// The steps that running an entry and exporting a module share.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_EXECUTION_COMPILE_HOSTLOWERING_H
#define KIN_EXECUTION_COMPILE_HOSTLOWERING_H

#include "Execution/Compile/HostLinks.h"
#include "kin/Pipelines/Pipelines.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::kin {

/// Lowers what some entries reach, in steps. The passes run in a pass manager
/// that may be instrumented.
class HostLowering {
public:
  HostLowering(ModuleOp module, const LoweringOptions &options, PassManager &pm)
      : module(module), options(options), pm(pm) {}

  /// Drops what `functions` do not reach, and dispatches the rest.
  LogicalResult resolve(ArrayRef<func::FuncOp> functions);

  /// An entry's name once it is resolved, which renames one such as `free`.
  StringAttr getEntryName(size_t index) const { return entries[index].name; }

  /// Goes on to the LLVM dialect, and adds the files that it links to `links`.
  LogicalResult lower(HostLinks &links);

  /// Makes all of `code`, the translated module, internal. Returns a packed
  /// entry for each entry, with the name that `getName` gives for its index.
  ///
  /// A packed entry is a `void (void **slots)`. There is a slot for each
  /// lowered parameter, where a memref makes several, and then one for each
  /// result. Each holds the address of the value. For `(i32) -> f32`, it does
  /// `*(float *)slots[1] = entry(*(int *)slots[0])`.
  FailureOr<SmallVector<llvm::Function *>>
  packEntries(llvm::Module &code,
              function_ref<std::string(size_t)> getName) const;

private:
  struct EntryPoint {
    StringAttr name;
    FunctionType type;
    Location location;
  };

  ModuleOp module;
  const LoweringOptions &options;
  PassManager &pm;
  SmallVector<EntryPoint> entries;
};

/// The triple of a module whose entries have been lowered.
llvm::Triple getTriple(ModuleOp lowered);

/// Merges the bitcode of `links` into `module` as a private part of it, or else
/// compiles it to join their objects.
LogicalResult linkBitcode(llvm::Module &module, HostLinks &links,
                          HostCompiler &compiler);

} // namespace mlir::kin

#endif // KIN_EXECUTION_COMPILE_HOSTLOWERING_H

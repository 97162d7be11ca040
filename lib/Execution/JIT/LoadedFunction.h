//===- LoadedFunction.h - A function to call in this process ----*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_LOADEDFUNCTION_H
#define KIN_EXECUTION_JIT_LOADEDFUNCTION_H

#include "Execution/Export/CInterface.h"
#include "Execution/JIT/Executable.h"

namespace mlir::kin {

/// A function that is compiled for this machine, and called as an export is. It
/// outlives its module and its context.
class LoadedFunction {
public:
  using List = std::vector<std::unique_ptr<LoadedFunction>>;

  /// Compiles a function for each of `names`, all with one copy of the globals.
  /// Leaves `module` as it was. Emits an error on failure.
  static FailureOr<List> compile(ModuleOp module, ArrayRef<StringRef> names,
                                 const LoweringOptions &options,
                                 ArrayRef<std::string> sharedObjects,
                                 bool borrowsResources, TimingScope &timing);

  /// An argument or a result.
  struct Slot {
    /// As the source spells the scalar, or the array's element.
    StringRef element;
    /// What its `#kin.device` names; empty if it has none.
    StringRef hardware;
    int64_t ordinal;
  };

  /// What `kin_export_call` and its variants take.
  kin_export description = {};
  /// One for each of `description.types`.
  std::vector<Slot> slots;
  EntryFacts facts;

private:
  void describe(const Export &exported);

  Executable executable;
  /// These hold all that `description` and `slots` point to.
  llvm::BumpPtrAllocator storage;
  std::vector<kin_export_type> types;
  kin_export_variant variant = {};
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_LOADEDFUNCTION_H

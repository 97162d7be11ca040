//===- LoadedFunction.h - A function to call in this process ----*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_LOADEDFUNCTION_H
#define KIN_EXECUTION_JIT_LOADEDFUNCTION_H

#include "Execution/JIT/Executable.h"
#include "Runtime/Exports/Export.h"
#include "mlir/Support/Timing.h"
#include "llvm/Support/Allocator.h"

namespace mlir::kin {
struct Export;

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

  /// What `kin_export_call` and its variants take.
  const kin_export *getDescription() const { return &description; }

  /// An argument or a result. Its strings live as long as the function.
  struct Slot {
    const kin_export_type *type;
    /// As the source spells the scalar, or the array's element.
    StringRef element;
    /// What its `#kin.device` names; empty if it has none.
    StringRef hardware;
    int64_t ordinal;
  };

  int64_t getNumArguments() const { return description.num_arguments; }
  /// The arguments, and then the results.
  ArrayRef<Slot> getSlots() const { return slots; }
  const EntryFacts &getFacts() const { return facts; }

private:
  void describe(const Export &exported);
  void addSlot(Type type);

  Executable executable;
  /// Holds all that `description` points to.
  llvm::BumpPtrAllocator storage;
  kin_export_variant variant = {};
  kin_export description = {};
  std::vector<Slot> slots;
  EntryFacts facts;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_LOADEDFUNCTION_H

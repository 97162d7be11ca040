//===- CompiledEntries.h - Entries as machine code --------------*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_COMPILEDENTRIES_H
#define KIN_EXECUTION_JIT_COMPILEDENTRIES_H

#include "Execution/Compile/HostLowering.h"
#include "Execution/Compile/LargeConstants.h"
#include "mlir/Support/Timing.h"

namespace mlir::kin {

/// The symbol of the entry number `index`; see `packEntries`. Compiled
/// entries define no others.
std::string getPackedEntryName(size_t index);

/// What a caller should know of an entry.
struct EntryFacts {
  /// Looks at an entry of a resolved module.
  static EntryFacts find(func::FuncOp entry);

  /// For each argument, whether it is an array that may be written.
  SmallVector<bool> writes;
  /// Whether a call is sure to end after a few operations: it reaches no loop,
  /// recursion, device or external code.
  bool isBrief = false;
  /// Whether it is brief, only computes with numbers, and cannot fail.
  bool needsNoRuntime = false;
};

/// Some entries and all that they reach, as machine code.
struct CompiledEntries {
  /// A position-independent object file.
  std::unique_ptr<llvm::MemoryBuffer> object;
  HostLinks links;
  /// Where the source declares each symbol.
  llvm::StringMap<LocationAttr> declarations;
  /// Where the first entry is.
  Location location;
  /// For each entry.
  std::vector<EntryFacts> facts = {};
  LargeConstants constants = {};
  bool isDebugged = false;
};

/// The defined `func.func` called `name`. Emits an error and returns null if
/// there is none.
func::FuncOp findEntry(ModuleOp module, StringRef name);

/// Compiles one or more `entries` of a module to run on this machine, or finds
/// their code in `options.cache`. The module is used up. The passes run in
/// `pm`, which may be instrumented, and the other phases are timed under
/// `timing`. Emits an error and returns nothing on failure.
std::optional<CompiledEntries> compileEntries(ArrayRef<func::FuncOp> entries,
                                              LoweringOptions options,
                                              PassManager &pm,
                                              TimingScope &timing);

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_COMPILEDENTRIES_H

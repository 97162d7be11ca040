//===- Executable.h - Compiled code loaded into this process ----*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_EXECUTABLE_H
#define KIN_EXECUTION_JIT_EXECUTABLE_H

#include "Execution/JIT/CompiledEntries.h"

#include <memory>
#include <string>

namespace mlir::kin {

/// Compiled entries, linked and ready to call from any thread. The code stays
/// loaded while any copy of this lives.
class Executable {
public:
  /// The type of what `getPackedEntryName` names.
  using PackedEntry = void (*)(void **slots);

  /// Links `code` with the runtime, `sharedObjects`, SLEEF and the C library.
  /// Emits an error and returns null on failure.
  static std::optional<Executable> load(CompiledEntries code,
                                        ArrayRef<std::string> sharedObjects);

  /// It must be called through `kin_call`, as `callEntry` does.
  PackedEntry getEntry(size_t index = 0) const { return entries[index]; }

private:
  struct Linker;
  std::shared_ptr<Linker> linker;
  std::vector<PackedEntry> entries;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_EXECUTABLE_H

//===- Executable.h - Compiled code loaded into this process ----*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_EXECUTABLE_H
#define KIN_EXECUTION_JIT_EXECUTABLE_H

#include "Execution/JIT/CompiledEntries.h"
#include "Execution/Values/EntrySignature.h"
#include "Execution/Values/HostArray.h"

#include <chrono>

namespace mlir::kin {

struct CallResult {
  /// They may share data with the arguments and with each other, but not with
  /// the executable.
  std::vector<HostArray> values;
  /// The time in the compiled code, without that of passing the values.
  std::chrono::nanoseconds time;
};

/// Compiled entries, linked and ready to call from any thread. The code stays
/// loaded while any copy of this lives.
class Executable {
public:
  /// The type of what `getPackedEntryName` names.
  using PackedEntry = void (*)(void **slots);

  /// Links `code` with the runtime, `sharedObjects`, SLEEF and the C library.
  /// Emits an error on failure.
  static FailureOr<Executable> load(CompiledEntries code,
                                    ArrayRef<std::string> sharedObjects);

  /// It must be called through `kin_call`.
  PackedEntry getEntry(size_t index) const { return entries[index]; }

  /// Calls the first entry with `arguments`, which must fit `signature` and
  /// which it may overwrite. Emits an error on failure, such as that of a
  /// run-time check.
  FailureOr<CallResult> call(const EntrySignature &signature,
                             ArrayRef<HostArray> arguments) const;

private:
  struct Linker;
  std::shared_ptr<Linker> linker;
  std::vector<PackedEntry> entries;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_EXECUTABLE_H

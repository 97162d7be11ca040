//===- Call.h - Calling an entry with the host's values ---------*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_CALL_H
#define KIN_EXECUTION_JIT_CALL_H

#include "Execution/JIT/Executable.h"
#include "Execution/Values/EntrySignature.h"
#include "Execution/Values/HostArray.h"

#include <chrono>
#include <optional>
#include <vector>

namespace mlir::kin {

struct CallResult {
  /// They may share data with the arguments and with each other, but not with
  /// the executable.
  std::vector<HostArray> values;
  /// The time in the compiled code, without that of passing the values.
  std::chrono::nanoseconds time;
};

/// Calls an entry with `arguments`, which must fit `signature` and which the
/// entry may overwrite. Emits an error and returns nothing on failure, such as
/// that of a run-time check.
std::optional<CallResult> callEntry(const Executable &executable,
                                    const EntrySignature &signature,
                                    ArrayRef<HostArray> arguments);

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_CALL_H

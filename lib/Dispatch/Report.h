//===- Report.h - Diagnostics as data ---------------------------*- C++ -*-===//
//
// Offload tries what may fail, and that is no error. So failures are recorded,
// and a pass decides whether to emit them.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_DISPATCH_REPORT_H
#define KIN_DISPATCH_REPORT_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

#include <optional>
#include <string>

namespace mlir::kin {

struct Report {
  Report(Location location, std::string message)
      : location(location), message(std::move(message)) {}

  void addNote(Location where, std::string text) {
    notes.emplace_back(where, std::move(text));
  }
  void emit(DiagnosticSeverity severity) const;

  Location location;
  std::string message;
  std::vector<std::pair<Location, std::string>> notes;
};

/// Runs `action`, and returns the first error that it would have emitted.
std::optional<Report> captureError(MLIRContext *context,
                                   function_ref<void()> action);

/// What the verifier says against `op`.
std::optional<Report> findVerifierError(Operation *op);

/// Joins whatever can be printed. Unlike a diagnostic, it quotes no type.
template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  llvm::raw_string_ostream os(text);
  (os << ... << parts);
  return text;
}

} // namespace mlir::kin

#endif // KIN_DISPATCH_REPORT_H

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

/// Joins whatever can be printed. Unlike a diagnostic, it quotes no type.
template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  llvm::raw_string_ostream os(text);
  (os << ... << parts);
  return text;
}

/// A diagnostic that has not been emitted. Its texts are given as for `concat`.
struct Report {
  template <typename... Parts>
  explicit Report(Location location, const Parts &...parts)
      : location(location), message(concat(parts...)) {}

  template <typename... Parts>
  Report &addNote(Location where, const Parts &...parts) {
    notes.emplace_back(where, concat(parts...));
    return *this;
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

} // namespace mlir::kin

#endif // KIN_DISPATCH_REPORT_H

//===- Report.cpp - Diagnostics as data -----------------------------------===//

#include "Dispatch/Report.h"

#include "mlir/IR/Verifier.h"

#include <thread>

using namespace mlir;
using namespace mlir::kin;

void Report::emit(DiagnosticSeverity severity) const {
  Diagnostic diagnostic(location, severity);
  diagnostic << message;
  for (const auto &[where, text] : notes)
    diagnostic.attachNote(where) << text;
  location.getContext()->getDiagEngine().emit(std::move(diagnostic));
}

std::optional<Report> kin::captureError(MLIRContext *context,
                                        function_ref<void()> action) {
  std::optional<Report> first;
  // Handlers belong to the context, which other modules' threads share.
  std::thread::id self = std::this_thread::get_id();
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (std::this_thread::get_id() != self)
      return failure();
    if (!first && diagnostic.getSeverity() == DiagnosticSeverity::Error)
      first.emplace(diagnostic.getLocation(), diagnostic.str());
    return success();
  });
  action();
  return first;
}

std::optional<Report> kin::findVerifierError(Operation *op) {
  return captureError(op->getContext(), [&] { (void)verify(op); });
}

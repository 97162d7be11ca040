//===- DiagnosticPrinter.h - Diagnostics for a terminal ---------*- C++ -*-===//

#ifndef KIN_EXECUTION_DIAGNOSTICPRINTER_H
#define KIN_EXECUTION_DIAGNOSTICPRINTER_H

#include "mlir/IR/Diagnostics.h"

#include <string>

namespace mlir::kin {

/// Prints a context's diagnostics to standard error while it lives, as
/// `file:line:column: error: message`, with the line if `sources` has it. One
/// with no location starts with the name of the tool. No op is dumped.
class DiagnosticPrinter : public ScopedDiagnosticHandler {
public:
  DiagnosticPrinter(StringRef tool, const llvm::SourceMgr &sources,
                    MLIRContext *context);

private:
  void print(const Diagnostic &diagnostic) const;

  std::string tool;
  const llvm::SourceMgr &sources;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_DIAGNOSTICPRINTER_H

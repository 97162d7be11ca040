//===- Diagnostics.cpp - Diagnostics as plain data ------------------------===//

#include "kin-c/Diagnostics.h"

#include "mlir/CAPI/Diagnostics.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "llvm/Support/StringSaver.h"

#include <deque>

using namespace mlir;

namespace {
/// The engine calls its handlers under a lock.
class DiagnosticLog : ScopedDiagnosticHandler {
public:
  explicit DiagnosticLog(MLIRContext *context)
      : ScopedDiagnosticHandler(context) {
    context->printOpOnDiagnostic(false);
    setHandler([this](Diagnostic &diagnostic) {
      add(diagnostic);
      for (Diagnostic &note : diagnostic.getNotes())
        add(note);
    });
  }

  const std::deque<KinDiagnostic> &getEntries() const { return entries; }

  void clear() {
    entries.clear();
    messages.Reset();
  }

private:
  void add(Diagnostic &diagnostic) {
    KinDiagnostic entry = {};
    entry.severity = mlirDiagnosticGetSeverity(wrap(diagnostic));
    entry.message = wrap(llvm::StringSaver(messages).save(diagnostic.str()));
    if (auto place =
            diagnostic.getLocation()->findInstanceOf<FileLineColRange>()) {
      entry.file = wrap(place.getFilename().getValue());
      entry.line = place.getStartLine();
      entry.column = place.getStartColumn();
    }
    entries.push_back(entry);
  }

  std::deque<KinDiagnostic> entries;
  llvm::BumpPtrAllocator messages;
};
} // namespace

DEFINE_C_API_PTR_METHODS(KinDiagnosticLog, DiagnosticLog)

KinDiagnosticLog kinDiagnosticLogCreate(MlirContext context) {
  return wrap(new DiagnosticLog(unwrap(context)));
}

void kinDiagnosticLogDestroy(KinDiagnosticLog log) { delete unwrap(log); }

intptr_t kinDiagnosticLogGetSize(KinDiagnosticLog log) {
  return std::ssize(unwrap(log)->getEntries());
}

const KinDiagnostic *kinDiagnosticLogGet(KinDiagnosticLog log,
                                         intptr_t position) {
  return &unwrap(log)->getEntries()[position];
}

void kinDiagnosticLogClear(KinDiagnosticLog log) { unwrap(log)->clear(); }

/// In the order of `MlirDiagnosticSeverity`.
static constexpr StringLiteral kSeverities[] = {"error", "warning", "note",
                                                "remark"};

void kinDiagnosticLogPrint(KinDiagnosticLog log, MlirStringCallback print,
                           void *userData) {
  detail::CallbackOstream os(print, userData);
  for (const KinDiagnostic &entry : unwrap(log)->getEntries()) {
    if (entry.file.length > 0 && entry.line > 0)
      os << unwrap(entry.file) << ':' << entry.line << ':' << entry.column
         << ": ";
    else if (entry.file.length > 0)
      os << unwrap(entry.file) << ": ";
    os << kSeverities[entry.severity] << ": " << unwrap(entry.message) << '\n';
  }
}

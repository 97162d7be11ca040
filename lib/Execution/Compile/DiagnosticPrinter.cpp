//===- DiagnosticPrinter.cpp - Diagnostics for a terminal -----------------===//

#include "kin/Execution/DiagnosticPrinter.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::kin;
using llvm::SourceMgr;

/// Generated IR can have megabytes on a line.
static constexpr size_t kLongestLineShown = 400;

static SourceMgr::DiagKind getKind(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Note:
    return SourceMgr::DK_Note;
  case DiagnosticSeverity::Warning:
    return SourceMgr::DK_Warning;
  case DiagnosticSeverity::Error:
    return SourceMgr::DK_Error;
  case DiagnosticSeverity::Remark:
    return SourceMgr::DK_Remark;
  }
  llvm_unreachable("unknown severity");
}

/// The line to show for `location`; empty if there is none.
static StringRef findLine(const SourceMgr &sources, FileLineColLoc location) {
  for (unsigned id = 1; id <= sources.getNumBuffers(); ++id) {
    const llvm::MemoryBuffer &buffer = *sources.getMemoryBuffer(id);
    if (buffer.getBufferIdentifier() != location.getFilename().getValue() ||
        isBytecode(buffer))
      continue;
    const char *start =
        sources.getBufferInfo(id).getPointerForLineNumber(location.getLine());
    if (!start)
      return {};
    StringRef line(start, buffer.getBufferEnd() - start);
    line = line.take_front(line.find_first_of("\r\n"));
    return line.size() <= kLongestLineShown ? line : StringRef();
  }
  return {};
}

DiagnosticPrinter::DiagnosticPrinter(StringRef tool, const SourceMgr &sources,
                                     MLIRContext *context)
    : ScopedDiagnosticHandler(context), tool(tool), sources(sources) {
  context->printOpOnDiagnostic(false);
  setHandler([this](Diagnostic &diagnostic) {
    print(diagnostic);
    for (const Diagnostic &note : diagnostic.getNotes())
      print(note);
  });
}

void DiagnosticPrinter::print(const Diagnostic &diagnostic) const {
  SourceMgr::DiagKind kind = getKind(diagnostic.getSeverity());
  std::string message = diagnostic.str();
  auto location = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
  std::string subject = location ? location.getFilename().str() : tool;
  // Upstream gives line zero to a file as a whole.
  if (location && location.getLine() > 0) {
    StringRef line = findLine(sources, location);
    if (!line.empty() && location.getColumn() > 0)
      return llvm::SMDiagnostic(sources, llvm::SMLoc(), subject,
                                location.getLine(), location.getColumn() - 1,
                                kind, message, line, /*Ranges=*/{})
          .print(nullptr, llvm::errs());
    subject +=
        llvm::formatv(":{0}:{1}", location.getLine(), location.getColumn());
  }
  llvm::SMDiagnostic(subject, kind, message).print(nullptr, llvm::errs());
}

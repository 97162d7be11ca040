//===- Source.cpp - Reading a module from a file --------------------------===//

#include "kin/Source/Source.h"

#include "Source/Nesting.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::kin;
using llvm::MemoryBuffer;

/// The name of the encoding, if it is one whose characters are not bytes.
static StringRef detectWideEncoding(StringRef text) {
  auto startsWith = [&](StringRef mark) { return text.starts_with(mark); };
  if (startsWith({"\xFF\xFE\0\0", 4}) || startsWith({"\0\0\xFE\xFF", 4}))
    return "UTF-32";
  // Without a mark, half of the first character is zero.
  if (startsWith("\xFF\xFE") || startsWith("\xFE\xFF") ||
      (text.size() > 1 && (text[0] == '\0') != (text[1] == '\0')))
    return "UTF-16";
  return {};
}

static std::unique_ptr<MemoryBuffer> readFile(StringRef path,
                                              MLIRContext *context) {
  auto file = MemoryBuffer::getFileOrSTDIN(path);
  if (!file) {
    emitError(UnknownLoc::get(context))
        << "cannot read '" << path << "': " << file.getError().message();
    return nullptr;
  }
  return std::move(*file);
}

/// `file` as the parser can safely take it, or null.
static std::unique_ptr<MemoryBuffer> screen(std::unique_ptr<MemoryBuffer> file,
                                            MLIRContext *context) {
  if (!file || isBytecode(*file))
    return file;

  StringRef name = file->getBufferIdentifier();
  StringRef text = file->getBuffer();
  if (StringRef encoding = detectWideEncoding(text); !encoding.empty()) {
    emitError(FileLineColLoc::get(context, name, 0, 0))
        << "the file is encoded as " << encoding << "; save it as UTF-8";
    return nullptr;
  }
  bool hasByteOrderMark = text.consume_front("\xEF\xBB\xBF");

  if (std::optional<UnsafeText> unsafe = findUnsafeText(text)) {
    emitError(FileLineColLoc::get(context, name, unsafe->line, unsafe->column),
              unsafe->message);
    return nullptr;
  }
  return hasByteOrderMark ? MemoryBuffer::getMemBufferCopy(text, name)
                          : std::move(file);
}

/// Bytecode has no brackets to count, so its depth shows only once it is read.
/// A module that is too deep is left empty.
static LogicalResult checkDepth(ModuleOp module) {
  Operation *op = findDeepOp(module);
  if (!op)
    return success();
  Location location = op->getLoc();
  clearRegions(module);
  return emitError(location, describeDeepNesting());
}

/// Its other faults are for whoever parses it to report.
static LogicalResult checkBytecodeDepth(StringRef bytecode,
                                        MLIRContext *context) {
  OwningOpRef<ModuleOp> module;
  {
    ScopedDiagnosticHandler ignore(context, [](Diagnostic &) {});
    module = parseSourceString<ModuleOp>(
        bytecode, ParserConfig(context, /*verifyAfterParse=*/false));
  }
  return module ? checkDepth(*module) : success();
}

std::unique_ptr<MemoryBuffer> kin::readSource(StringRef path,
                                              MLIRContext *context) {
  std::unique_ptr<MemoryBuffer> file = screen(readFile(path, context), context);
  if (file && isBytecode(*file) &&
      failed(checkBytecodeDepth(file->getBuffer(), context)))
    return nullptr;
  return file;
}

OwningOpRef<ModuleOp> kin::loadModule(StringRef path, llvm::SourceMgr &sources,
                                      MLIRContext *context) {
  return parseModule(readFile(path, context), sources, context);
}

OwningOpRef<ModuleOp> kin::parseModule(std::unique_ptr<MemoryBuffer> contents,
                                       llvm::SourceMgr &sources,
                                       MLIRContext *context) {
  std::unique_ptr<MemoryBuffer> buffer = screen(std::move(contents), context);
  if (!buffer)
    return nullptr;
  sources.AddNewSourceBuffer(std::move(buffer), llvm::SMLoc());

  auto module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(context, /*verifyAfterParse=*/false));
  if (!module || failed(checkDepth(*module)) || failed(verify(*module)))
    return nullptr;
  return module;
}

//===- Source.cpp - Reading a module from a file --------------------------===//

#include "kin/Source/Source.h"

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

/// The position of the quote that closes the string opened at `start`, or of
/// the end of its line.
static size_t skipString(StringRef text, size_t start) {
  size_t i = start + 1;
  while (i < text.size() && text[i] != '"' && text[i] != '\n')
    i += text[i] == '\\' ? 2 : 1;
  return i;
}

/// The position of the first bracket that is nested too deeply, if any is.
static std::optional<size_t> findDeepBracket(StringRef text) {
  SmallVector<char, 64> open;
  for (size_t i = 0; i < text.size(); ++i) {
    char next = i + 1 < text.size() ? text[i + 1] : '\0';
    switch (text[i]) {
    case '"':
      i = skipString(text, i);
      break;
    case '/':
      if (next == '/')
        i = std::min(text.find_first_of("\r\n", i), text.size());
      break;
    case '-':
      i += next == '>';
      break;
    case '<':
    case '(':
    case '[':
    case '{':
      open.push_back(text[i]);
      if (open.size() > kMaxNesting)
        return i;
      break;
    case '>':
      if (!open.empty() && open.back() == '<')
        open.pop_back();
      break;
    case ')':
    case ']':
    case '}':
      // A `<` that is still open was a comparison, as in an affine set.
      while (!open.empty() && open.pop_back_val() == '<')
        continue;
      break;
    default:
      break;
    }
  }
  return std::nullopt;
}

static InFlightDiagnostic emitTooDeep(Location location) {
  return emitError(location)
         << "nesting is deeper than the limit of " << kMaxNesting;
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

  if (std::optional<size_t> position = findDeepBracket(text)) {
    StringRef before = text.take_front(*position);
    size_t lineStart = before.rfind('\n') + 1;
    emitTooDeep(FileLineColLoc::get(context, name, before.count('\n') + 1,
                                    *position - lineStart + 1));
    return nullptr;
  }
  return hasByteOrderMark ? MemoryBuffer::getMemBufferCopy(text, name)
                          : std::move(file);
}

std::unique_ptr<MemoryBuffer> kin::readSource(StringRef path,
                                              MLIRContext *context) {
  return screen(readFile(path, context), context);
}

/// An op inside too many regions, or null. Only bytecode can hold one.
static Operation *findDeepOp(ModuleOp module) {
  SmallVector<std::pair<Operation *, unsigned>> pending = {{module, 0}};
  while (!pending.empty()) {
    auto [op, depth] = pending.pop_back_val();
    if (depth > kMaxNesting)
      return op;
    for (Region &region : op->getRegions())
      for (Operation &child : region.getOps())
        if (child.getNumRegions() > 0)
          pending.emplace_back(&child, depth + 1);
  }
  return nullptr;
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
  if (!module)
    return nullptr;
  if (Operation *op = findDeepOp(*module)) {
    emitTooDeep(op->getLoc());
    // Destroying it would recurse as deeply as anything else.
    module.release();
    return nullptr;
  }
  if (failed(verify(*module)))
    return nullptr;
  return module;
}

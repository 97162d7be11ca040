//===- kin-lsp-server.cpp - MLIR's language server with Kin ---------------===//
//
// Upstream's server parses whatever `stdin` brings, and has no hook before
// that. So `stdin` is replaced with a stream that leaves out each document that
// is nested too deeply, and tells the client why.
//
//===----------------------------------------------------------------------===//

#include "Source/Nesting.h"
#include "kin/Registration/Registration.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LSP/Protocol.h"

#include <cstdio>

using namespace mlir;
using namespace mlir::kin;
namespace json = llvm::json;

static constexpr StringLiteral kLengthHeader = "Content-Length: ";

static std::string frame(StringRef message) {
  return (kLengthHeader + Twine(message.size()) + "\r\n\r\n" + message).str();
}

/// The text of a notification that opens or changes a document. The server asks
/// for each change as the whole text.
static std::optional<StringRef> findText(const json::Object &parameters,
                                         const json::Object &document) {
  const json::Array *changes = parameters.getArray("contentChanges");
  const json::Object *holder =
      changes && !changes->empty() ? changes->back().getAsObject() : &document;
  return holder ? holder->getString("text") : std::nullopt;
}

/// Publishes an error, and returns true, if the server must not get `message`.
static bool refuse(const json::Value &message) {
  const json::Object *fields = message.getAsObject();
  const json::Object *parameters =
      fields ? fields->getObject("params") : nullptr;
  const json::Object *document =
      parameters ? parameters->getObject("textDocument") : nullptr;
  std::optional<StringRef> text =
      document ? findText(*parameters, *document) : std::nullopt;
  std::optional<UnsafeText> unsafe =
      text ? findUnsafeText(*text) : std::nullopt;
  if (!unsafe)
    return false;

  llvm::lsp::Diagnostic error;
  error.range = llvm::lsp::Range(
      llvm::lsp::Position(unsafe->line - 1, unsafe->column - 1));
  error.severity = llvm::lsp::DiagnosticSeverity::Error;
  error.source = "mlir";
  error.message = unsafe->message;
  json::Value notification = json::Object{
      {"jsonrpc", "2.0"},
      {"method", "textDocument/publishDiagnostics"},
      {"params", json::Object{{"uri", document->getString("uri")},
                              {"version", document->getInteger("version")},
                              {"diagnostics", json::Array{error}}}}};
  // The server is waiting for input, so it is not writing.
  llvm::outs() << frame(llvm::formatv("{0}", notification).str());
  llvm::outs().flush();
  return true;
}

namespace {
class InputScreen {
public:
  ssize_t read(char *buffer, size_t size);

private:
  std::string readLine();
  /// Returns false at the end of the input.
  bool refill();

  std::FILE *input = stdin;
  std::string pending;
  size_t position = 0;
};
} // namespace

std::string InputScreen::readLine() {
  std::string line;
  for (int byte = 0; byte != '\n' && (byte = std::fgetc(input)) != EOF;)
    line += static_cast<char>(byte);
  return line;
}

bool InputScreen::refill() {
  position = 0;
  pending = readLine();
  // Whatever is not a message is for the server to judge.
  StringRef header = pending;
  uint32_t length = 0;
  if (!header.consume_front(kLengthHeader) ||
      header.trim().getAsInteger(10, length) || length > 1 << 30)
    return !pending.empty();
  while (!StringRef(readLine()).trim().empty())
    continue;
  std::string body(length, '\0');
  if (std::fread(body.data(), 1, length, input) != length)
    return false;
  std::optional<json::Value> message =
      llvm::expectedToOptional(json::parse(body));
  pending = message && refuse(*message) ? "" : frame(body);
  return true;
}

ssize_t InputScreen::read(char *buffer, size_t size) {
  while (position == pending.size())
    if (!refill())
      return 0;
  size_t count = pending.copy(buffer, size, position);
  position += count;
  return static_cast<ssize_t>(count);
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerKin(registry);

  static InputScreen screen;
  cookie_io_functions_t functions = {};
  functions.read = [](void *, char *buffer, size_t size) {
    return screen.read(buffer, size);
  };
  if (std::FILE *screened = fopencookie(nullptr, "r", functions))
    stdin = screened;
  return failed(MlirLspServerMain(argc, argv, registry)) ? 1 : 0;
}

//===- InputScreen.cpp - Keeps unsafe documents from the server -----------===//

#include "InputScreen.h"

#include "Source/Nesting.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LSP/Protocol.h"

#include <cstdio>

using namespace mlir;
using namespace mlir::kin;
namespace json = llvm::json;
namespace lsp = llvm::lsp;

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

  lsp::Diagnostic error;
  error.range = lsp::Range(lsp::Position(unsafe->line - 1, unsafe->column - 1));
  error.severity = lsp::DiagnosticSeverity::Error;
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
  explicit InputScreen(std::FILE *input) : input(input) {}
  ssize_t read(char *buffer, size_t size);

private:
  std::string readLine();
  /// Returns false at the end of the input.
  bool refill();

  std::FILE *input;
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

void kin::screenStandardInput() {
  static InputScreen screen(stdin);
  cookie_io_functions_t functions = {};
  functions.read = [](void *, char *buffer, size_t size) {
    return screen.read(buffer, size);
  };
  if (std::FILE *screened = fopencookie(nullptr, "r", functions))
    stdin = screened;
}

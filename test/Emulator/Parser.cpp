//===- Parser.cpp - Reads PTX ---------------------------------------------===//

#include "Statement.h"

#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace kin::emulator;

namespace {
/// After an error it has no more tokens, so every loop over them ends.
class Lexer {
public:
  explicit Lexer(StringRef text) : rest(text) { advance(); }

  StringRef peek() const { return token; }
  StringRef advance();
  bool take(StringRef wanted) { return token == wanted && !advance().empty(); }
  void expect(StringRef wanted) {
    if (!take(wanted))
      fail("expected '" + wanted + "', not", token);
  }
  /// Whether there is more before `end`, which it takes.
  bool until(StringRef end) {
    if (token.empty())
      expect(end);
    return !token.empty() && !take(end);
  }
  void fail(const llvm::Twine &problem, StringRef culprit) {
    if (error.empty())
      error = (problem + " '" + culprit + "'").str();
    token = rest = "";
  }

  std::string error;

private:
  StringRef token, rest;
};

/// What a variable's declaration says.
struct Variable {
  StringRef name;
  uint64_t elementBytes = 0, size = 0, alignment = 1;
};

class Parser : public Lexer {
public:
  Parser(Program &program, GlobalMemory &memory);
  void parseModule();

private:
  uint64_t parseNumber();
  Operand parseOperand();
  Variable parseVariable();
  void parseGlobal();
  void parseShared(bool isExternal);
  Parameter parseInFrame();
  void parseRegisters();
  void parseFunction(bool isKernel);
  void parseBody();
  void parseInstruction(Operand guard, StringRef opcode);
  unsigned getLabel(StringRef name);

  Program &program;
  GlobalMemory &memory;
  /// A later declaration hides an earlier one for good.
  llvm::StringMap<Operand> globals, locals;
  llvm::StringMap<unsigned> functions, shared, labels;
  Function *function = nullptr;
};
} // namespace

StringRef Lexer::advance() {
  rest = rest.ltrim();
  while (rest.starts_with("//") || rest.starts_with("/*"))
    rest = rest.split(rest[1] == '/' ? "\n" : "*/").second.ltrim();
  size_t length = 0;
  while (length < rest.size()) {
    if (rest.substr(length, 2) == "::")
      ++length;
    else if (!llvm::isAlnum(rest[length]) &&
             !StringRef("_$%.").contains(rest[length]))
      break;
    ++length;
  }
  StringRef previous =
      std::exchange(token, rest.take_front(length ? length : 1));
  rest = rest.drop_front(token.size());
  return previous;
}

Parser::Parser(Program &program, GlobalMemory &memory)
    : Lexer(program.text), program(program), memory(memory) {
  globals["_"] = {kSink};
  globals["%laneid"] = {kLane};
  globals["WARP_SZ"] = {kZero, 32};
  for (auto [name, first] :
       {std::pair("%tid.", kItemId), std::pair("%ntid.", kGroupSize),
        std::pair("%ctaid.", kGroupId), std::pair("%nctaid.", kGroupCount)})
    for (unsigned axis = 0; axis < 3; ++axis)
      globals[std::string(name) + "xyz"[axis]] = {first + axis};
}

/// An integer, or the bits of a float.
uint64_t Parser::parseNumber() {
  bool isNegative = take("-");
  StringRef text = advance(), digits = text.rtrim('U');
  bool isFloat = digits.consume_front_insensitive("0f") ||
                 digits.consume_front_insensitive("0d");
  uint64_t value = 0;
  if (digits.getAsInteger(isFloat ? 16 : 0, value) || (isFloat && isNegative))
    fail("expected a number, not", text);
  return isNegative ? -value : value;
}

unsigned Parser::getLabel(StringRef name) {
  auto [entry, isNew] = labels.try_emplace(name, function->labels.size());
  if (isNew)
    function->labels.emplace_back();
  return entry->second;
}

Operand Parser::parseOperand() {
  if (peek() == "-" || (!peek().empty() && llvm::isDigit(peek().front())))
    return {kZero, parseNumber()};
  bool isNegated = take("!");
  StringRef name = advance();
  Operand operand;
  if (locals.contains(name) || globals.contains(name)) {
    operand = locals.contains(name) ? locals[name] : globals[name];
  } else if (!function) {
    fail("unknown name", name);
  } else if (shared.contains(name)) {
    function->shared.insert(shared[name]);
    operand.offset = shared[name] * kSharedStride;
  } else if (functions.contains(name)) {
    function->callees.insert(operand.offset = functions[name]);
  } else {
    operand.offset = getLabel(name);
  }
  operand.offset += take("+") ? parseNumber() : 0;
  operand.isNegated = isNegated;
  return operand;
}

/// What follows the space, as in `.align 4 .b8 table[64]`.
Variable Parser::parseVariable() {
  Variable variable;
  while (peek().starts_with(".")) {
    StringRef word = advance();
    if (std::optional<Type> type = Type::parse(word.drop_front()))
      variable.elementBytes = type->getBytes();
    else if (word == ".align")
      variable.alignment = parseNumber();
    else if (!llvm::is_contained({".ptr", ".global", ".shared", ".const"},
                                 word))
      fail("unknown attribute", word);
  }
  variable.name = advance();
  variable.size = variable.elementBytes;
  variable.alignment = std::max(variable.alignment, variable.elementBytes);
  while (take("[")) {
    variable.size *= peek() == "]" ? 0 : parseNumber();
    expect("]");
  }
  return variable;
}

void Parser::parseGlobal() {
  Variable variable = parseVariable();
  uint64_t address = memory.allocate(variable.size);
  globals[variable.name] = {kZero, address};
  std::fill_n(memory.find(address, variable.size), variable.size, 0);
  bool hasValue = take("=");
  while (until(";")) {
    if (take("{") || take("}") || take(","))
      continue;
    uint64_t value = parseOperand().offset;
    uint8_t *element = memory.find(address, variable.elementBytes);
    if (!hasValue || !element)
      return fail("too many values for", variable.name);
    std::memcpy(element, &value, variable.elementBytes);
    address += variable.elementBytes;
  }
}

void Parser::parseShared(bool isExternal) {
  Variable variable = parseVariable();
  shared[variable.name] =
      isExternal ? kDynamicShared : program.sharedSizes.size();
  if (!isExternal)
    program.sharedSizes.push_back(variable.size);
  expect(";");
}

Parameter Parser::parseInFrame() {
  Variable variable = parseVariable();
  uint64_t offset = llvm::alignTo(function->frameBytes, variable.alignment);
  function->frameBytes = offset + variable.size;
  locals[variable.name] = {kFrame, offset};
  return {offset, variable.size};
}

/// `.b32 a, b;`, or `.b32 %r<2>;` for `%r0` and `%r1`.
void Parser::parseRegisters() {
  advance();
  do {
    std::string name = advance().str();
    if (!take("<")) {
      locals[name] = {function->numRegisters++};
      continue;
    }
    for (uint64_t i = parseNumber(); i--;)
      locals[name + std::to_string(i)] = {function->numRegisters++};
    expect(">");
  } while (take(","));
  expect(";");
}

void Parser::parseInstruction(Operand guard, StringRef opcode) {
  Statement statement;
  opcode.split(statement.modifiers, '.');
  statement.name = statement.modifiers.front();
  statement.modifiers.erase(statement.modifiers.begin());
  while (!peek().empty() && peek() != ";") {
    auto &argument = statement.arguments.emplace_back();
    if (StringRef end = take("{")   ? "}"
                        : take("(") ? ")"
                        : take("[") ? "]"
                                    : "";
        !end.empty()) {
      while (until(end))
        if (!take(","))
          argument.push_back(parseOperand());
    } else {
      do
        argument.push_back(parseOperand());
      while (take("|"));
    }
    if (argument.empty())
      statement.arguments.pop_back();
    take(",");
  }
  StringRef text(opcode.begin(),
                 peek().empty() ? 0 : peek().begin() - opcode.begin());
  expect(";");
  Decoded decoded = decode(statement, program);
  if (!decoded)
    return fail("unknown instruction", text);
  decoded->guard = guard;
  decoded->text = text;
  function->body.push_back(std::move(*decoded));
}

void Parser::parseBody() {
  SmallVector<std::pair<unsigned, unsigned>> tableEntries;
  for (int depth = 1; depth > 0 && error.empty();) {
    Operand guard = take("@") ? parseOperand() : Operand{kZero, 1};
    StringRef word = advance();
    if (word == "{" || word == "}") {
      depth += word == "{" ? 1 : -1;
    } else if (word == ".reg") {
      parseRegisters();
    } else if (word == ".local" || word == ".param") {
      parseInFrame();
      expect(";");
    } else if (word == ".shared") {
      parseShared(/*isExternal=*/false);
    } else if (word == ".pragma") {
      while (until(";"))
        advance();
    } else if (!take(":")) {
      parseInstruction(guard, word);
    } else if (unsigned label = getLabel(word); !take(".branchtargets")) {
      function->labels[label] = {unsigned(function->body.size())};
    } else {
      while (until(";"))
        if (!take(","))
          tableEntries.emplace_back(label, getLabel(advance()));
    }
  }
  function->body.push_back({[](Item &item) { item.leave(); }});
  for (auto [table, label] : tableEntries)
    llvm::append_range(function->labels[table], function->labels[label]);
  for (const auto &[name, label] : labels)
    if (function->labels[label].empty())
      fail("unknown name", name);
}

void Parser::parseFunction(bool isKernel) {
  Function parsed;
  function = &parsed;
  if (take("(")) {
    expect(".param");
    parsed.result = parseInFrame();
    expect(")");
  }
  parsed.name = advance().str();
  parsed.isKernel = isKernel;
  for (bool hasList = take("("); hasList && until(")"); take(",")) {
    expect(".param");
    parsed.parameters.push_back(parseInFrame());
  }
  while (peek().starts_with(".")) {
    StringRef directive = advance();
    if (directive == ".noreturn")
      continue;
    std::array<unsigned, 3> sizes = {1, 1, 1};
    for (unsigned axis = 0; axis < 3 && (axis == 0 || take(",")); ++axis)
      sizes[axis] = parseNumber();
    if (directive == ".reqntid")
      parsed.requiredGroupSize = sizes;
    else if (directive == ".maxntid")
      parsed.maxGroupItems = sizes[0] * sizes[1] * sizes[2];
    else if (directive != ".minnctapersm" && directive != ".maxnreg")
      fail("unknown directive", directive);
  }

  auto [entry, isNew] =
      functions.try_emplace(parsed.name, program.functions.size());
  function = isNew ? &program.functions.emplace_back()
                   : &program.functions[entry->second];
  bool hasBody = !take(";");
  if (isNew || hasBody)
    *function = std::move(parsed);
  if (hasBody) {
    expect("{");
    parseBody();
  }
  function = nullptr;
  locals.clear();
  labels.clear();
}

void Parser::parseModule() {
  while (!peek().empty()) {
    bool isExternal = take(".extern");
    StringRef word = advance();
    // The driver has checked the first two.
    if (word == ".version" || word == ".target" || word == ".address_size")
      advance();
    else if (word == ".entry" || word == ".func")
      parseFunction(word == ".entry");
    else if (word == ".shared")
      parseShared(isExternal);
    else if (!isExternal && (word == ".global" || word == ".const"))
      parseGlobal();
    else if (word != ".visible" && word != ".weak")
      fail("unknown directive", word);
  }
}

llvm::Expected<std::unique_ptr<Program>> Program::parse(StringRef ptx,
                                                        GlobalMemory &memory) {
  auto program = std::make_unique<Program>();
  program->text = ptx;
  Parser parser(*program, memory);
  parser.parseModule();
  if (!parser.error.empty())
    return llvm::createStringError(parser.error);
  return program;
}

uint64_t Program::countSharedBytes(const Function &kernel) const {
  llvm::SetVector<unsigned> variables = kernel.shared, reached = kernel.callees;
  for (size_t i = 0; i < reached.size(); ++i) {
    variables.insert_range(functions[reached[i]].shared);
    reached.insert_range(functions[reached[i]].callees);
  }
  uint64_t bytes = 0;
  for (unsigned variable : variables)
    bytes += sharedSizes[variable];
  return bytes;
}

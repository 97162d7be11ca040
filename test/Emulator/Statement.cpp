//===- Statement.cpp - An instruction as it is written --------------------===//

#include "Statement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace kin::emulator;

std::optional<Type> Type::parse(StringRef name) {
  if (name == "pred")
    return Type{Bits, 1};
  unsigned lanes = name.consume_back("x2") ? 2 : 1;
  StringRef letters = name.take_while(llvm::isAlpha);
  auto kind = llvm::StringSwitch<std::optional<Kind>>(letters)
                  .Case("b", Bits)
                  .Case("u", Unsigned)
                  .Case("s", Signed)
                  .Case("f", Float)
                  .Case("bf", BFloat)
                  .Default(std::nullopt);
  unsigned bits = 0;
  if (!kind || name.drop_front(letters.size()).getAsInteger(10, bits) ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, bits) ||
      (lanes > 1 && *kind < Float))
    return std::nullopt;
  return Type{*kind, bits, lanes};
}

StringRef Statement::takeAny(std::initializer_list<StringRef> names) {
  for (StringRef name : names)
    if (auto *found = llvm::find(modifiers, name); found != modifiers.end()) {
      modifiers.erase(found);
      return name;
    }
  return "";
}

std::optional<Type> Statement::takeType() {
  for (StringRef modifier : modifiers)
    if (std::optional<Type> type = Type::parse(modifier)) {
      take(modifier);
      return type;
    }
  return std::nullopt;
}

Space Statement::takeSpace() {
  if (!takeAny({"global", "const"}).empty())
    return Space::Global;
  if (!takeAny({"shared", "shared::cta"}).empty())
    return Space::Shared;
  return takeAny({"local", "param"}).empty() ? Space::Generic : Space::Local;
}

SmallVector<Operand> Statement::getScalars() const {
  SmallVector<Operand> scalars;
  for (ArrayRef<Operand> argument : arguments) {
    if (argument.size() != 1)
      return {};
    scalars.push_back(argument.front());
  }
  return scalars;
}

Decoded kin::emulator::decode(const Statement &statement,
                              const Program &program) {
  const std::function<Decoded(Statement &)> decoders[] = {
      decodeAccess,
      decodeInteger,
      decodeFloat,
      decodeConversion,
      decodeComparison,
      decodeCollective,
      decodeIntrinsic,
      [&](Statement &s) { return decodeControl(s, program); }};
  for (const auto &decoder : decoders) {
    Statement rest = statement;
    if (Decoded decoded = decoder(rest); decoded && rest.modifiers.empty())
      return decoded;
  }
  return std::nullopt;
}

//===- Accesses.cpp - Moves, loads, stores and atomics --------------------===//

#include "Format.h"

#include <cstring>

using namespace kin::emulator;
using U = uint64_t;

/// `mov`, which also packs several registers into one, or unpacks one.
static Decoded decodeMove(Statement &s, Type t) {
  if (s.arguments.size() != 2)
    return std::nullopt;
  if (!s.getScalars().empty())
    return compute(s, [](U a) { return a; });
  return Instruction{
      [=, outputs = s.arguments[0], inputs = s.arguments[1]](Item &item) {
        U whole = 0;
        Type part = {Type::Bits, t.bits / unsigned(inputs.size())};
        for (auto [i, input] : llvm::enumerate(inputs))
          whole |= part.wrap(item.get(input)) << i * part.bits;
        for (auto [i, output] : llvm::enumerate(outputs))
          item.set(output, whole >> i * t.bits / outputs.size());
      }};
}

static Decoded decodeSpaceCast(Statement &s) {
  bool isFromGeneric = s.take("to");
  Space space = s.takeSpace();
  if (space == Space::Global)
    return compute(s, [](U a) { return a; });
  U window = space == Space::Shared ? kSharedWindow : kLocalWindow;
  // An address of another space must not come out as a good one.
  if (isFromGeneric)
    return compute(s, [=](U a) {
      return a >> 32 == window >> 32 ? a - window : kGarbage;
    });
  return compute(s, [=](U a) { return window + uint32_t(a); });
}

/// Takes an access's order and scope, and returns whether it has an order. With
/// one thread, every access is sequentially consistent.
static bool takeOrder(Statement &s) {
  s.takeAny({"cta", "gpu", "sys", "gl"});
  return !s.takeAny(
               {"volatile", "relaxed", "acquire", "release", "acq_rel", "sc"})
              .empty();
}

static U load(const uint8_t *bytes, Type t) {
  U value = 0;
  std::memcpy(&value, bytes, t.getBytes());
  return t.wrap(value);
}

static void store(uint8_t *bytes, Type t, U value) {
  std::memcpy(bytes, &value, t.getBytes());
}

static Decoded decodeLoadOrStore(Statement &s, Type t) {
  bool isLoad = s.name == "ld", isOrdered = takeOrder(s);
  Space space = s.takeSpace();
  s.take("nc");
  if (s.arguments.size() != 2)
    return std::nullopt;
  SmallVector<Operand, 1> values = s.arguments[isLoad ? 0 : 1];
  Operand address = s.arguments[isLoad ? 1 : 0].front();
  if (values.size() > 1 && !s.take("v" + std::to_string(values.size())))
    return std::nullopt;
  return Instruction{[=](Item &item) {
    uint8_t *bytes =
        item.access(space, item.get(address), values.size() * t.getBytes());
    if (!bytes)
      return;
    for (const Operand &value : values) {
      if (isLoad)
        item.set(value, load(bytes, t));
      else
        store(bytes, t, item.get(value));
      bytes += t.getBytes();
    }
    if (isOrdered)
      item.mayPause();
  }};
}

/// The new value, from the old one and the instruction's operands.
using Update = std::function<U(U, U, U)>;

static Update takeUpdate(Statement &s, Type t, Space space) {
  if (t.isFloat()) {
    Format format = {t, FE_TONEAREST,
                     !s.take("noftz") && t.bits == 32 &&
                         space != Space::Shared};
    if (t.lanes > 1 || !s.take("add"))
      return nullptr;
    return [=](U old, U a, U) {
      return format.write(format.read(old) + format.read(a));
    };
  }
  const std::pair<StringRef, Update> updates[] = {
      {"add", [](U old, U a, U) { return old + a; }},
      {"and", [](U old, U a, U) { return old & a; }},
      {"or", [](U old, U a, U) { return old | a; }},
      {"xor", [](U old, U a, U) { return old ^ a; }},
      {"exch", [](U, U a, U) { return a; }},
      {"min", [=](U old, U a, U) { return t.read(a) < t.read(old) ? a : old; }},
      {"max", [=](U old, U a, U) { return t.read(a) > t.read(old) ? a : old; }},
      {"cas", [=](U old, U a, U b) { return old == t.wrap(a) ? b : old; }}};
  for (const auto &[name, update] : updates)
    if (s.take(name))
      return update;
  return nullptr;
}

static Decoded decodeAtomic(Statement &s, Type t) {
  takeOrder(s);
  Space space = s.takeSpace();
  Update update = takeUpdate(s, t, space);
  SmallVector<Operand> operands = s.getScalars();
  if (s.name == "red")
    operands.insert(operands.begin(), {kSink});
  if (!update || operands.size() < 3 || space == Space::Local)
    return std::nullopt;
  return Instruction{[=](Item &item) {
    U address = item.get(operands[1]);
    if (address >> 32 == kLocalWindow >> 32)
      return item.fail("an atomic on private memory");
    uint8_t *bytes = item.access(space, address, t.getBytes());
    if (!bytes)
      return;
    U old = load(bytes, t);
    store(bytes, t,
          update(old, item.get(operands[2]), item.get(operands.back())));
    item.set(operands[0], old);
    item.mayPause();
  }};
}

Decoded kin::emulator::decodeAccess(Statement &s) {
  if (s.name == "fence" || s.name == "membar") {
    takeOrder(s);
    return Instruction{[](Item &item) { item.mayPause(); }};
  }
  std::optional<Type> type = s.takeType();
  if (!type)
    return std::nullopt;
  if (s.name == "mov")
    return decodeMove(s, *type);
  if (s.name == "cvta")
    return decodeSpaceCast(s);
  if (s.name == "ld" || s.name == "st")
    return decodeLoadOrStore(s, *type);
  if (s.name == "atom" || s.name == "red")
    return decodeAtomic(s, *type);
  return std::nullopt;
}

//===- Integers.cpp - Arithmetic on integers and bits ---------------------===//

#include "Statement.h"

#include "llvm/ADT/bit.h"

using namespace kin::emulator;
using U = uint64_t;

/// `mul` and `mad`, with the carry of `mad.cc` and `madc`, and the same of
/// sums.
static Decoded decodeSum(Statement &s, Type t) {
  StringRef name = s.name;
  bool readsCarry = name.consume_back("c"), writesCarry = s.take("cc");
  bool multiplies = name == "mul" || name == "mad", subtracts = name == "sub";
  StringRef part = multiplies ? s.takeAny({"lo", "hi", "wide"}) : "lo";
  SmallVector<Operand> operands = s.getScalars();
  if (part.empty() || operands.size() != (name == "mad" ? 4 : 3))
    return std::nullopt;
  unsigned shift = part == "hi" ? t.bits : 0;
  Type sum = {Type::Unsigned, part == "wide" ? 2 * t.bits : t.bits};
  Operand output = operands[0], a = operands[1];
  Operand b = multiplies ? operands[2] : Operand{kZero, 1};
  Operand c = name == "mul" ? Operand() : operands.back();
  return Instruction{[=](Item &item) {
    __uint128_t product =
        __uint128_t(t.read(item.get(a))) * t.read(item.get(b));
    __int128 term = sum.read(item.get(c)) + (readsCarry && item.carry);
    __int128 total = sum.read(product >> shift) + (subtracts ? -term : term);
    if (writesCarry)
      item.carry = total >> sum.bits != 0;
    item.set(output, total);
  }};
}

static Decoded decodeArithmetic(Statement &s, Type t) {
  if (llvm::is_contained({"add", "addc", "sub", "subc", "mul", "mad", "madc"},
                         s.name))
    return decodeSum(s, t);
  // PTX leaves a division by zero to the card.
  if (s.name == "div")
    return compute(s, [=](U a, U b) -> U {
      return t.wrap(b) ? t.read(a) / t.read(b) : kGarbage;
    });
  if (s.name == "rem")
    return compute(s, [=](U a, U b) -> U {
      return t.wrap(b) ? t.read(a) % t.read(b) : kGarbage;
    });
  if (s.name == "neg")
    return compute(s, [](U a) { return -a; });
  if (s.name == "abs")
    return compute(s, [=](U a) { return t.read(a) < 0 ? -a : a; });
  if (s.name == "min")
    return compute(s, [=](U a, U b) { return t.read(a) < t.read(b) ? a : b; });
  if (s.name == "max")
    return compute(s, [=](U a, U b) { return t.read(a) > t.read(b) ? a : b; });
  return std::nullopt;
}

static Decoded decodeShift(Statement &s, Type t) {
  auto clamp = [=](U count) { return std::min<uint32_t>(count, t.bits); };
  if (s.name == "shl")
    return compute(s,
                   [=](U a, U b) -> U { return __uint128_t(a) << clamp(b); });
  if (s.name == "shr")
    return compute(s, [=](U a, U b) -> U { return t.read(a) >> clamp(b); });
  StringRef side = s.takeAny({"l", "r"}), mode = s.takeAny({"wrap", "clamp"});
  if (s.name != "shf" || side.empty() || mode.empty())
    return std::nullopt;
  return compute(
      s, [=, isLeft = side == "l", wraps = mode == "wrap"](U a, U b, U c) {
        U both = b << 32 | t.wrap(a), count = wraps ? c % 32 : clamp(c);
        return isLeft ? both << count >> 32 : both >> count;
      });
}

/// Picks four of eight bytes, or their signs.
static U permute(U low, U high, U choices) {
  U bytes = high << 32 | uint32_t(low), result = 0;
  for (unsigned i = 0; i < 4; ++i, choices >>= 4) {
    uint8_t byte = bytes >> 8 * (choices & 7);
    result |= U(choices & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return result;
}

static Decoded decodeField(Statement &s, Type t) {
  if (s.name == "prmt")
    return compute(s, [](U a, U b, U c) { return permute(a, b, c); });
  if (s.name == "bfe")
    return compute(s, [=](U a, U first, U count) -> U {
      Type field = {t.kind, std::min<unsigned>(uint8_t(count), t.bits)};
      U shifted = t.read(a) >> std::min<unsigned>(uint8_t(first), t.bits);
      return field.bits ? field.wrap(shifted) : 0;
    });
  if (s.name == "bfi")
    return compute(s, [](U a, U b, U first, U count) {
      if (uint8_t(first) >= 64)
        return b;
      U mask =
          llvm::maskTrailingOnes<U>(std::min<unsigned>(uint8_t(count), 64));
      return (b & ~(mask << uint8_t(first))) | (a & mask) << uint8_t(first);
    });
  return std::nullopt;
}

static Decoded decodeBits(Statement &s, Type t) {
  if (s.name == "and")
    return compute(s, [](U a, U b) { return a & b; });
  if (s.name == "or")
    return compute(s, [](U a, U b) { return a | b; });
  if (s.name == "xor")
    return compute(s, [](U a, U b) { return a ^ b; });
  if (s.name == "not")
    return compute(s, [](U a) { return ~a; });
  if (s.name == "popc")
    return compute(s, [=](U a) { return llvm::popcount(t.wrap(a)); });
  if (s.name == "clz")
    return compute(s, [=](U a) { return t.bits - llvm::bit_width(t.wrap(a)); });
  if (s.name == "brev")
    return compute(s,
                   [=](U a) { return llvm::reverseBits(a) >> (64 - t.bits); });
  if (s.name == "bfind" && t.kind == Type::Unsigned)
    return compute(s, [=, isShift = s.take("shiftamt")](U a) -> U {
      int width = llvm::bit_width(t.wrap(a));
      return isShift && width ? int(t.bits) - width : width - 1;
    });
  return std::nullopt;
}

Decoded kin::emulator::decodeInteger(Statement &statement) {
  std::optional<Type> type = statement.takeType();
  if (!type || type->isFloat())
    return std::nullopt;
  for (auto decoder : {decodeArithmetic, decodeBits, decodeField, decodeShift})
    if (Decoded decoded = decoder(statement, *type))
      return decoded;
  return std::nullopt;
}

//===- Control.cpp - Branches, calls, barriers and shuffles ---------------===//

#include "Statement.h"

using namespace kin::emulator;

/// `call (result), callee, (arguments)`, in which either list may be missing.
static Decoded decodeCall(Statement &s, const Program &program) {
  ArrayRef<SmallVector<Operand, 1>> rest = s.arguments;
  Operand result;
  if (!rest.empty() && rest[0].size() == 1 && rest[0][0].base == kFrame)
    result = rest.consume_front()[0];
  if (rest.empty() || rest.size() > 2 || rest[0][0].base != kZero)
    return std::nullopt;
  const Function &callee = program.functions[rest.consume_front()[0].offset];
  SmallVector<Operand, 1> arguments =
      rest.empty() ? SmallVector<Operand, 1>() : rest[0];
  if (arguments.size() != callee.parameters.size())
    return std::nullopt;
  return Instruction{
      [=, &callee](Item &item) { item.call(callee, arguments, result); }};
}

Decoded kin::emulator::decodeControl(Statement &s, const Program &program) {
  s.take("uni");
  SmallVector<Operand> operands = s.getScalars();
  if (s.name == "bra" && operands.size() == 1)
    return Instruction{[label = operands[0].offset](Item &item) {
      item.jump(item.function->labels[label].front());
    }};
  if (s.name == "brx" && s.take("idx") && operands.size() == 2)
    return Instruction{[=](Item &item) {
      ArrayRef<unsigned> table = item.function->labels[operands[1].offset];
      if (uint32_t index = item.get(operands[0]); index < table.size())
        item.jump(table[index]);
      else
        item.fail("a jump beyond a table");
    }};
  if (s.name == "call")
    return decodeCall(s, program);
  if (s.name == "ret")
    return Instruction{[](Item &item) { item.leave(); }};
  if (s.name == "exit")
    return Instruction{[](Item &item) { item.state = Item::Exited; }};
  if (s.name == "trap")
    return Instruction{[](Item &item) { item.fail("a trap"); }};
  return std::nullopt;
}

/// The lane that `lane` reads in a shuffle, unless it is beyond its segment.
static std::optional<int> findSource(char mode, int lane, int distance,
                                     uint32_t limits) {
  int segment = limits >> 8 & 31, first = lane & segment;
  int bound = first | (limits & 31 & ~segment);
  int source = mode == 'u'   ? lane - distance
               : mode == 'd' ? lane + distance
               : mode == 'b' ? lane ^ distance
                             : first | (distance & ~segment);
  bool isValid = mode == 'u' ? source >= bound : source <= bound;
  return isValid ? std::optional(source) : std::nullopt;
}

/// `shfl result|isValid, value, distance, limits, members`
static Decoded decodeShuffle(Statement &s) {
  StringRef mode = s.takeAny({"up", "down", "bfly", "idx"});
  if (mode.empty() || !s.take("sync") || !s.take("b32") ||
      s.arguments.size() != 5)
    return std::nullopt;
  Operand result = s.arguments[0][0], value = s.arguments[1][0];
  Operand distance = s.arguments[2][0], limits = s.arguments[3][0];
  Operand isValid =
      s.arguments[0].size() > 1 ? s.arguments[0][1] : Operand{kSink};
  auto shuffle = [=](Team warp) {
    SmallVector<uint64_t, 32> values(32, kGarbage);
    for (auto [lane, item] : llvm::enumerate(warp))
      if (item)
        values[lane] = item->get(value);
    for (auto [lane, item] : llvm::enumerate(warp)) {
      if (!item)
        continue;
      std::optional<int> source = findSource(
          mode[0], lane, item->get(distance) & 31, item->get(limits));
      item->set(result, values[source.value_or(lane)]);
      item->set(isValid, source.has_value());
    }
  };
  return Instruction{nullptr, Instruction::Warp, shuffle, s.arguments[4][0]};
}

Decoded kin::emulator::decodeCollective(Statement &s) {
  if (s.name == "shfl")
    return decodeShuffle(s);
  SmallVector<Operand> operands = s.getScalars();
  if ((s.name != "bar" && s.name != "barrier") || !s.take("sync") ||
      operands.size() != 1)
    return std::nullopt;
  if (s.take("warp"))
    return Instruction{nullptr, Instruction::Warp, [](Team) {}, operands[0]};
  s.take("cta");
  s.take("aligned");
  return Instruction{nullptr, Instruction::Group, [](Team) {}};
}

//===- Statement.h - An instruction as it is written ------------*- C++ -*-===//

#ifndef KIN_EMULATOR_STATEMENT_H
#define KIN_EMULATOR_STATEMENT_H

#include "Item.h"
#include "llvm/ADT/STLExtras.h"

namespace kin::emulator {

struct Type {
  enum Kind { Bits, Unsigned, Signed, Float, BFloat };

  /// Reads "u32" or "f16x2".
  static std::optional<Type> parse(StringRef name);

  bool isFloat() const { return kind >= Float; }
  unsigned getBytes() const { return bits * lanes / 8; }

  /// The low bits of `value`, extended as the type asks.
  uint64_t wrap(uint64_t value) const {
    unsigned unused = 64 - bits * lanes;
    return kind == Signed ? int64_t(value << unused) >> unused
                          : value << unused >> unused;
  }
  /// The same as a number.
  __int128 read(uint64_t value) const {
    return kind == Signed ? __int128(int64_t(wrap(value))) : wrap(value);
  }

  Kind kind;
  unsigned bits;
  unsigned lanes = 1;
};

/// A decoder takes each modifier that it understands. The device refuses an
/// instruction that has any left.
struct Statement {
  /// Takes the first of `names` that is present, and returns it or "".
  StringRef takeAny(std::initializer_list<StringRef> names);
  bool take(StringRef name) { return !takeAny({name}).empty(); }
  std::optional<Type> takeType();
  Space takeSpace();

  /// The operands in order, if none is a list. Otherwise there are none.
  SmallVector<Operand> getScalars() const;

  StringRef name;
  SmallVector<StringRef> modifiers;
  /// Several operands are one argument in `{a, b}`, `(a, b)` and `p|q`.
  SmallVector<SmallVector<Operand, 1>> arguments;
};

using Decoded = std::optional<Instruction>;

/// An instruction whose first operand is `function` of the others, which it
/// takes as `uint64_t`s.
template <typename Function>
Decoded compute(const Statement &statement, Function function) {
  constexpr size_t kCount = llvm::function_traits<Function>::num_args;
  SmallVector<Operand> operands = statement.getScalars();
  if (operands.size() != kCount + 1)
    return std::nullopt;
  std::array<Operand, kCount> inputs;
  std::copy_n(operands.begin() + 1, kCount, inputs.begin());
  return Instruction{[=, output = operands[0]](Item &item) {
    auto apply = [&](auto... input) { return function(item.get(input)...); };
    item.set(output, std::apply(apply, inputs));
  }};
}

/// Each of these returns nothing for an instruction that is not of its kind,
/// and may then have taken modifiers.
Decoded decodeInteger(Statement &statement);
Decoded decodeFloat(Statement &statement);
Decoded decodeConversion(Statement &statement);
Decoded decodeComparison(Statement &statement);
Decoded decodeAccess(Statement &statement);
Decoded decodeControl(Statement &statement, const Program &program);
Decoded decodeCollective(Statement &statement);
Decoded decodeIntrinsic(Statement &statement);

/// Tries them all.
Decoded decode(const Statement &statement, const Program &program);

} // namespace kin::emulator

#endif // KIN_EMULATOR_STATEMENT_H

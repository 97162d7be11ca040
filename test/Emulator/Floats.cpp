//===- Floats.cpp - Arithmetic on floats, and comparisons -----------------===//

#include "Format.h"

#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace kin::emulator;
using U = uint64_t;

/// These never round, so they keep every other bit.
static Decoded decodeSign(Statement &s, Type t) {
  U sign = U(1) << (t.bits - 1);
  sign |= t.lanes == 2 ? sign << t.bits : 0;
  if (s.name == "neg")
    return compute(s, [=](U a) { return a ^ sign; });
  if (s.name == "abs")
    return compute(s, [=](U a) { return a & ~sign; });
  return compute(s, [=](U a, U b) { return (a & sign) | (b & ~sign); });
}

/// The approximations are exact here, which a card's are not.
static double (*findFunction(StringRef name))(double) {
  return llvm::StringSwitch<double (*)(double)>(name)
      .Case("abs", std::fabs)
      .Case("neg", [](double a) { return -a; })
      .Case("sqrt", std::sqrt)
      .Case("rcp", [](double a) { return 1 / a; })
      .Case("rsqrt", [](double a) { return 1 / std::sqrt(a); })
      .Case("ex2", std::exp2)
      .Case("lg2", std::log2)
      .Case("sin", std::sin)
      .Case("cos", std::cos)
      .Case("tanh", std::tanh)
      .Default(nullptr);
}

static Decoded decodeExtreme(Statement &s, Format format) {
  bool keepsNaN = s.take("NaN"), isMaximum = s.name == "max";
  return computeLanes(s, format, [=](double a, double b) {
    if (std::isnan(a) || std::isnan(b))
      return std::isnan(a) == keepsNaN ? a : b;
    return (a == b ? std::signbit(a) : a < b) == isMaximum ? b : a;
  });
}

Decoded kin::emulator::decodeFloat(Statement &s) {
  std::optional<Type> type = s.takeType();
  if (!type || !type->isFloat())
    return std::nullopt;
  Format format = Format::take(s, *type);
  if (llvm::is_contained({"neg", "abs", "copysign"}, s.name) && !format.flushes)
    return decodeSign(s, *type);
  if (s.name == "min" || s.name == "max")
    return decodeExtreme(s, format);
  if (s.name == "add")
    return computeLanes(s, format, [](double a, double b) { return a + b; });
  if (s.name == "sub")
    return computeLanes(s, format, [](double a, double b) { return a - b; });
  if (s.name == "mul")
    return computeLanes(s, format, [](double a, double b) { return a * b; });
  if (s.name == "fma" || s.name == "mad")
    return computeLanes(
        s, format, [bits = type->bits](double a, double b, double c) -> double {
          // Through a `double` it would round twice.
          return bits == 32 ? std::fmaf(a, b, c) : std::fma(a, b, c);
        });
  bool isApproximate = !s.takeAny({"approx", "full"}).empty();
  if (s.name == "div")
    return computeLanes(s, format, [](double a, double b) { return a / b; });
  auto *function = findFunction(s.name);
  if (!function)
    return std::nullopt;
  // These read and write only the upper word, and libdevice refines them.
  if (isApproximate && type->bits == 64 && format.flushes)
    return compute(s, [=](U a) {
      return format.write(function(format.read(a >> 32 << 32))) >> 32 << 32;
    });
  return computeLanes(s, format, function);
}

enum Outcome { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

/// Takes a comparison, and returns the outcomes for which it holds.
static unsigned takeOutcomes(Statement &s) {
  for (StringRef modifier : s.modifiers) {
    StringRef name = modifier;
    unsigned unordered = name.consume_back("u") ? kUnordered : 0;
    unsigned outcomes = llvm::StringSwitch<unsigned>(name)
                            .Case("eq", kEqual)
                            .Case("ne", kLess | kGreater)
                            .Cases({"lt", "lo"}, kLess)
                            .Cases({"le", "ls"}, kLess | kEqual)
                            .Cases({"gt", "hi"}, kGreater)
                            .Cases({"ge", "hs"}, kGreater | kEqual)
                            .Case("num", kLess | kEqual | kGreater)
                            .Case("nan", kUnordered)
                            .Default(0);
    if (outcomes && s.take(modifier))
      return outcomes | unordered;
  }
  return 0;
}

template <typename Number>
static Outcome compare(Number a, Number b) {
  return a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
}

static Decoded decodeSetp(Statement &s, Type t) {
  unsigned outcomes = takeOutcomes(s);
  Format format = {t, FE_TONEAREST, s.take("ftz")};
  if (!outcomes || s.arguments.size() != 3 || s.arguments[0].size() != t.lanes)
    return std::nullopt;
  return Instruction{[=, outputs = s.arguments[0], left = s.arguments[1][0],
                      right = s.arguments[2][0]](Item &item) {
    for (auto [lane, output] : llvm::enumerate(outputs)) {
      U a = item.get(left) >> lane * t.bits,
        b = item.get(right) >> lane * t.bits;
      Outcome outcome = t.isFloat() ? compare(format.read(a), format.read(b))
                                    : compare(t.read(a), t.read(b));
      item.set(output, (outcome & outcomes) != 0);
    }
  }};
}

Decoded kin::emulator::decodeComparison(Statement &s) {
  std::optional<Type> type = s.takeType();
  if (!type)
    return std::nullopt;
  if (s.name == "setp")
    return decodeSetp(s, *type);
  if (s.name == "selp")
    return compute(s,
                   [](U a, U b, U condition) { return condition & 1 ? a : b; });
  if (s.name != "testp")
    return std::nullopt;
  Format format = {*type};
  if (s.take("finite"))
    return compute(s, [=](U a) { return std::isfinite(format.read(a)); });
  if (s.take("infinite"))
    return compute(s, [=](U a) { return std::isinf(format.read(a)); });
  return std::nullopt;
}

//===- TextWriter.cpp - Printing numbers and nested lists -----------------===//

#include "Execution/Values/Text.h"

#include <charconv>

using namespace mlir;
using namespace mlir::kin;

namespace {
/// The number `digits` times ten to the power `exponent`.
struct Decimal {
  uint64_t digits = 0;
  int exponent = 0;
};
} // namespace

/// Rounds `value` to `precision` digits after the first or, with no precision,
/// to the fewest that identify it.
template <typename Float, typename... Precision>
static Decimal toDecimal(Float value, Precision... precision) {
  char buffer[32];
  char *end = std::to_chars(buffer, std::end(buffer), value,
                            std::chars_format::scientific, precision...)
                  .ptr;
  auto [mantissa, exponent] = StringRef(buffer, end - buffer).split('e');
  Decimal decimal;
  for (char digit : llvm::make_filter_range(mantissa, llvm::isDigit))
    decimal.digits = 10 * decimal.digits + (digit - '0');
  exponent.consume_front("+");
  std::from_chars(exponent.begin(), exponent.end(), decimal.exponent);
  decimal.exponent -= mantissa.split('.').second.size();
  return decimal;
}

/// The shortest decimal that reads back as `value`, which is finite and not
/// negative.
static Decimal findShortest(const APFloat &value) {
  const llvm::fltSemantics &semantics = value.getSemantics();
  if (&semantics == &APFloat::IEEEdouble())
    return toDecimal(value.convertToDouble());
  if (&semantics == &APFloat::IEEEsingle())
    return toDecimal(value.convertToFloat());

  // The standard library has no 16-bit floats, but they need five digits at
  // most.
  for (int precision = 0;; ++precision) {
    Decimal nearest = toDecimal(value.convertToDouble(), precision);
    // At a power of two, the numbers that round to it reach further upwards.
    for (uint64_t digits : {nearest.digits, nearest.digits + 1}) {
      std::string text = llvm::formatv("{0}e{1}", digits, nearest.exponent);
      if (APFloat(semantics, text).bitwiseIsEqual(value))
        return {digits, nearest.exponent};
    }
  }
}

/// Chooses between plain and scientific notation as Python does.
static void printDecimal(Decimal decimal, raw_ostream &os) {
  std::string text = llvm::utostr(decimal.digits);
  int point = decimal.exponent + static_cast<int>(text.size());
  StringRef digits = StringRef(text).rtrim('0');
  int count = digits.size();
  if (digits.empty())
    os << '0';
  else if (point > 16 || point < -3)
    os << digits.front() << (count > 1 ? "." : "") << digits.drop_front()
       << llvm::format("e%+03d", point - 1);
  else if (point <= 0)
    os << "0." << std::string(-point, '0') << digits;
  else if (point >= count)
    os << digits << std::string(point - count, '0');
  else
    os << digits.take_front(point) << '.' << digits.drop_front(point);
}

/// `plus` is what stands before a number that is not negative.
static void printFloat(FloatType type, const char *from, StringRef plus,
                       raw_ostream &os) {
  APFloat value(type.getFloatSemantics(), loadScalar(type, from));
  os << (value.isNegative() && !value.isNaN() ? "-" : plus);
  if (value.isNaN())
    os << "nan";
  else if (value.isInfinity())
    os << "inf";
  else
    printDecimal(findShortest(abs(value)), os);
}

static void printScalar(Type type, const char *from, raw_ostream &os) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    auto part = cast<FloatType>(complex.getElementType());
    printFloat(part, from, "", os);
    printFloat(part, from + getScalarBytes(part), "+", os);
    os << 'j';
  } else if (auto real = dyn_cast<FloatType>(type)) {
    printFloat(real, from, "", os);
  } else if (type.isSignlessInteger(1)) {
    os << (loadScalar(type, from).isOne() ? "true" : "false");
  } else {
    loadScalar(type, from).print(os, !type.isUnsignedInteger());
  }
}

/// Advances `from` past what it prints.
static void printList(Type type, ArrayRef<int64_t> shape, const char *&from,
                      raw_ostream &os) {
  if (shape.empty()) {
    printScalar(type, from, os);
    from += getScalarBytes(type);
    return;
  }
  os << '[';
  llvm::interleaveComma(llvm::seq(shape.front()), os, [&](int64_t) {
    printList(type, shape.drop_front(), from, os);
  });
  os << ']';
}

void kin::printText(const HostArray &array, raw_ostream &os) {
  const char *from = array.getData().get();
  printList(array.getScalarType(), array.getShape(), from, os);
}

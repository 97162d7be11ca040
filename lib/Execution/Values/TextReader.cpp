//===- TextReader.cpp - Reading numbers and nested lists ------------------===//

#include "Execution/Values/Text.h"

#include "Support/Errors.h"
#include "kin/Source/Source.h"

#include <charconv>

using namespace mlir;
using namespace mlir::kin;
using llvm::Error;
using llvm::Expected;

/// The start of `text` in quotes, short enough for a message.
static std::string quote(StringRef text) {
  constexpr size_t kLongest = 60;
  if (text.size() <= kLongest)
    return ("'" + text + "'").str();
  size_t cut = kLongest;
  // Keep a UTF-8 sequence whole.
  while (cut > 0 && (text[cut] & 0xC0) == 0x80)
    --cut;
  return ("'" + text.take_front(cut) + "...'").str();
}

//===----------------------------------------------------------------------===//
// Numbers
//===----------------------------------------------------------------------===//

/// Removes a sign, and returns whether it was a minus.
static bool consumeSign(StringRef &word) {
  bool negative = word.consume_front("-");
  if (!negative)
    word.consume_front("+");
  word = word.ltrim();
  return negative;
}

static Expected<APInt> parseBool(StringRef word) {
  if (word.equals_insensitive("true") || word == "1")
    return APInt(1, 1);
  if (word.equals_insensitive("false") || word == "0")
    return APInt(1, 0);
  return makeError("{0} is neither true nor false", quote(word));
}

static Expected<APInt> parseInteger(StringRef word, Type type) {
  StringRef digits = word;
  bool negative = consumeSign(digits);
  APInt value;
  if (digits.getAsInteger(10, value))
    return makeError("{0} is not an integer", quote(word));

  unsigned bits = getScalarBits(type);
  unsigned wide = std::max(bits, value.getBitWidth()) + 1;
  value = negative ? -value.zext(wide) : value.zext(wide);
  // A signless integer takes both ranges.
  APInt min = type.isUnsignedInteger()
                  ? APInt::getZero(wide)
                  : APInt::getSignedMinValue(bits).sext(wide);
  APInt max = APInt::getLowBitsSet(wide, bits - type.isSignedInteger());
  if (value.slt(min) || value.sgt(max))
    return makeError("{0} is outside the range from {1} to {2}", quote(word),
                     min, max);
  return value.trunc(bits);
}

/// Whether `word` is a decimal number with no sign, whatever its magnitude.
static bool isDecimal(StringRef word) {
  double ignored = 0;
  return word.find_first_of(".0123456789") == 0 &&
         std::from_chars(word.begin(), word.end(), ignored).ptr == word.end();
}

static Expected<APInt> parseFloat(StringRef word, FloatType type) {
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  StringRef digits = word;
  bool negative = consumeSign(digits);
  APFloat value(semantics);
  if (digits.equals_insensitive("inf") ||
      digits.equals_insensitive("infinity")) {
    value = APFloat::getInf(semantics);
  } else if (digits.equals_insensitive("nan")) {
    value = APFloat::getQNaN(semantics);
  } else if (!isDecimal(digits) ||
             errorToBool(
                 value.convertFromString(digits, APFloat::rmNearestTiesToEven)
                     .takeError())) {
    return makeError("{0} is not a number", quote(word));
  } else if (value.isInfinity()) {
    return makeError("{0} is too large for {1}", quote(word), type);
  }
  return (negative ? -value : value).bitcastToAPInt();
}

/// Splits Python's notation, such as `1-2j`, `2j` or `(1)`, into its parts.
static std::pair<StringRef, StringRef> splitComplex(StringRef word) {
  if (word.starts_with("(") && word.ends_with(")"))
    word = word.drop_front().drop_back().trim();
  if (!word.consume_back_insensitive("j"))
    return {word, "0"};
  for (size_t i = word.size(); i-- > 1;)
    if ((word[i] == '+' || word[i] == '-') && llvm::toLower(word[i - 1]) != 'e')
      return {word.take_front(i).rtrim(), word.drop_front(i)};
  return {"0", word};
}

static Error parseScalar(StringRef word, Type type, char *to) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    auto [real, imaginary] = splitComplex(word);
    Error error = parseScalar(real, part, to);
    if (!error)
      error = parseScalar(imaginary, part, to + getScalarBytes(part));
    if (error)
      return makeError("{0} is not a complex number such as 1+2j: {1}",
                       quote(word), toString(std::move(error)));
    return Error::success();
  }
  Expected<APInt> bits = type.isSignlessInteger(1) ? parseBool(word)
                         : isa<FloatType>(type)
                             ? parseFloat(word, cast<FloatType>(type))
                             : parseInteger(word, type);
  if (!bits)
    return bits.takeError();
  storeScalar(type, *bits, to);
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Lists
//===----------------------------------------------------------------------===//

namespace {
/// Finds the shape of nested lists, and the words in them.
class ListParser {
public:
  explicit ListParser(StringRef text) : rest(text.trim()) {}

  Error parse();

  SmallVector<int64_t> shape;
  std::vector<StringRef> words;

private:
  Error parseItem(size_t depth);
  Error parseList(size_t depth);
  bool consume(StringRef token);
  Error expected(StringRef what) const;

  StringRef rest;
};
} // namespace

bool ListParser::consume(StringRef token) {
  bool found = rest.consume_front(token);
  rest = rest.ltrim();
  return found;
}

Error ListParser::expected(StringRef what) const {
  if (rest.empty())
    return makeError("the input ends where {0} should be", what);
  return makeError("the input has {0} where {1} should be", quote(rest), what);
}

Error ListParser::parse() {
  if (Error error = parseItem(0))
    return error;
  return rest.empty() ? Error::success() : expected("its end");
}

Error ListParser::parseItem(size_t depth) {
  bool isList = consume("[");
  // The first word fixes the rank; before that, each new list adds to it.
  if (isList ? depth == shape.size() && !words.empty() : depth < shape.size())
    return makeError("the input is ragged: it mixes numbers and lists at "
                     "depth {0}",
                     depth);
  if (isList)
    return parseList(depth);

  StringRef word = rest.take_front(rest.find_first_of(",[]"));
  if (word.empty())
    return expected("a number or a list");
  words.push_back(word.rtrim());
  rest = rest.drop_front(word.size());
  return Error::success();
}

Error ListParser::parseList(size_t depth) {
  if (depth == kMaxNesting)
    return makeError("the input's nesting is deeper than the limit of {0}",
                     kMaxNesting);
  bool isFirst = depth == shape.size();
  if (isFirst)
    shape.push_back(0);

  int64_t size = 0;
  while (!consume("]")) {
    if (Error error = parseItem(depth + 1))
      return error;
    ++size;
    if (!consume(",") && !rest.starts_with("]"))
      return expected("',' or ']'");
  }
  if (isFirst)
    shape[depth] = size;
  if (size != shape[depth])
    return makeError("the input is ragged: a list of {0} follows one of {1}",
                     size, shape[depth]);
  return Error::success();
}

/// An empty list does not show the sizes inside it, so they come from the type.
static void completeEmptyShape(SmallVectorImpl<int64_t> &shape,
                               ValueType type) {
  std::optional<SmallVector<int64_t>> wanted = type.getShape();
  if (!wanted)
    llvm::append_range(shape, type.getVectorShape());
  while (wanted && shape.size() < wanted->size()) {
    int64_t size = (*wanted)[shape.size()];
    shape.push_back(ShapedType::isDynamic(size) ? 0 : size);
  }
}

Expected<HostArray> kin::parseText(StringRef text, ValueType type) {
  ListParser parser(text);
  if (Error error = parser.parse())
    return error;
  if (parser.words.empty())
    completeEmptyShape(parser.shape, type);
  if (Error error = type.checkShape(parser.shape, "the input " + quote(text)))
    return error;

  Type scalar = type.getScalarType();
  Expected<HostArray> array = HostArray::allocate(scalar, parser.shape);
  if (!array)
    return array;
  char *to = array->getData().get();
  for (StringRef word : parser.words) {
    if (Error error = parseScalar(word, scalar, to))
      return error;
    to += getScalarBytes(scalar);
  }
  return array;
}

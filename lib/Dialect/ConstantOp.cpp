//===- ConstantOp.cpp - kin.constant --------------------------------------===//
//
// The value is untyped: a BoolAttr, a signed IntegerAttr, an f64 FloatAttr, or
// an array of two of the last two.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Syntax.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/APSInt.h"

#include <charconv>

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

static ParseResult parseReal(AsmParser &parser, Attribute &value) {
  Builder &builder = parser.getBuilder();
  bool negative = succeeded(parser.parseOptionalMinus());

  APInt integer;
  if (OptionalParseResult parsed = parser.parseOptionalInteger(integer);
      parsed.has_value()) {
    if (failed(*parsed))
      return failure();
    integer = integer.sext(integer.getBitWidth() + 1);
    if (negative)
      integer.negate();
    unsigned width = std::max(64U, integer.getSignificantBits());
    value = builder.getIntegerAttr(builder.getIntegerType(width),
                                   integer.sextOrTrunc(width));
    return success();
  }

  double magnitude = 0;
  if (succeeded(parser.parseOptionalKeyword("inf")))
    magnitude = std::numeric_limits<double>::infinity();
  else if (succeeded(parser.parseOptionalKeyword("nan")))
    magnitude = std::numeric_limits<double>::quiet_NaN();
  else if (parser.parseFloat(magnitude))
    return failure();
  value = builder.getF64FloatAttr(negative ? -magnitude : magnitude);
  return success();
}

ParseResult kin::parseNumber(AsmParser &parser, Attribute &value) {
  if (StringRef word;
      succeeded(parser.parseOptionalKeyword(&word, {"true", "false"}))) {
    value = parser.getBuilder().getBoolAttr(word == "true");
    return success();
  }
  if (parser.parseOptionalLSquare())
    return parseReal(parser, value);
  Attribute real, imaginary;
  if (parseReal(parser, real) || parser.parseComma() ||
      parseReal(parser, imaginary) || parser.parseRSquare())
    return failure();
  value = parser.getBuilder().getArrayAttr({real, imaginary});
  return success();
}

static std::string formatNumber(Attribute value) {
  if (auto parts = dyn_cast<ArrayAttr>(value))
    return "[" + formatNumber(parts[0]) + ", " + formatNumber(parts[1]) + "]";
  if (auto boolean = dyn_cast<BoolAttr>(value))
    return boolean.getValue() ? "true" : "false";
  if (auto integer = dyn_cast<IntegerAttr>(value))
    return llvm::toString(integer.getValue(), 10, /*Signed=*/true);

  auto real = cast<FloatAttr>(value);
  std::array<char, 32> buffer{};
  std::string text(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), real.getValueAsDouble()).ptr);
  // MLIR reads a float only if it has a point.
  if (real.getValue().isFinite() && text.find('.') == std::string::npos)
    text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

void kin::printNumber(AsmPrinter &printer, Operation *, Attribute value) {
  printer << formatNumber(value);
}

//===----------------------------------------------------------------------===//
// Conversion to a concrete type
//===----------------------------------------------------------------------===//

static APSInt getInteger(IntegerAttr value) {
  return APSInt(value.getValue(), /*isUnsigned=*/isa<BoolAttr>(value));
}

static Attribute convertToFloat(Attribute value, FloatType type) {
  APFloat result(type.getFloatSemantics());
  APFloat::opStatus status = APFloat::opOK;
  if (auto integer = dyn_cast<IntegerAttr>(value)) {
    APSInt source = getInteger(integer);
    status = result.convertFromAPInt(source, source.isSigned(),
                                     APFloat::rmNearestTiesToEven);
  } else {
    bool losesInfo = false;
    result = cast<FloatAttr>(value).getValue();
    if (!result.isFinite() &&
        !APFloat::semanticsHasNaN(type.getFloatSemantics()))
      return {};
    status = result.convert(type.getFloatSemantics(),
                            APFloat::rmNearestTiesToEven, &losesInfo);
  }
  return (status & APFloat::opOverflow) ? nullptr
                                        : FloatAttr::get(type, result);
}

static Attribute convertToInteger(Attribute value, Type type) {
  // Wide enough for any f64.
  APSInt source(1025, /*isUnsigned=*/false);
  if (auto real = dyn_cast<FloatAttr>(value)) {
    bool isExact = false;
    if (real.getValue().convertToInteger(source, APFloat::rmTowardZero,
                                         &isExact) != APFloat::opOK)
      return {};
  } else {
    source = getInteger(cast<IntegerAttr>(value));
  }
  unsigned width = ConstantIntRanges::getStorageBitwidth(type);
  // A signless type holds both the signed and the unsigned range.
  unsigned needed = source.isNegative() ? source.getSignificantBits()
                                        : source.getActiveBits();
  if (needed > width || width == 0)
    return {};
  return IntegerAttr::get(type, source.extOrTrunc(width));
}

static Attribute convert(Attribute value, Type type) {
  auto parts = dyn_cast<ArrayAttr>(value);
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Builder builder(type.getContext());
    Attribute real =
        convert(parts ? parts[0] : value, complex.getElementType());
    Attribute imaginary =
        convert(parts ? parts[1] : builder.getI64IntegerAttr(0),
                complex.getElementType());
    return real && imaginary ? builder.getArrayAttr({real, imaginary})
                             : nullptr;
  }
  if (parts)
    return {};
  if (auto vector = dyn_cast<VectorType>(type)) {
    Attribute lane = convert(value, vector.getElementType());
    return lane ? DenseElementsAttr::get(vector, lane) : nullptr;
  }
  if (auto floatType = dyn_cast<FloatType>(type))
    return convertToFloat(value, floatType);
  return type.isSignlessIntOrIndex() ? convertToInteger(value, type) : nullptr;
}

Attribute ConstantOp::getTypedValue(std::string &problem) {
  Attribute typed = convert(getValue(), getType());
  if (!typed)
    llvm::raw_string_ostream(problem)
        << getType() << " cannot hold the constant "
        << formatNumber(getValue());
  return typed;
}

static bool isReal(Attribute value) {
  auto number = dyn_cast<TypedAttr>(value);
  return isa<IntegerAttr, FloatAttr>(value) &&
         (number.getType().isSignlessInteger() || number.getType().isF64());
}

LogicalResult ConstantOp::verify() {
  auto parts = dyn_cast<ArrayAttr>(getValue());
  if (parts ? parts.size() != 2 || !llvm::all_of(parts, isReal)
            : !isReal(getValue()))
    return emitOpError("needs an integer, an f64 or a pair of them, not ")
           << getValue();
  std::string problem;
  if (isGeneric(getType()) || getTypedValue(problem))
    return success();
  return mlir::emitError(getLoc(), problem);
}

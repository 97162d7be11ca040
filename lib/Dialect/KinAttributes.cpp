//===- KinAttributes.cpp - Attributes -------------------------------------===//

#include "Dialect/Syntax.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;

#include "kin/Dialect/KinEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "kin/Dialect/KinAttributes.cpp.inc"

void KinDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "kin/Dialect/KinAttributes.cpp.inc"
      >();
}

/// Parses `<`, then an attribute with `parseInner`, then `>`.
template <typename AttrT>
static AttrT parseBracketed(AsmParser &parser,
                            ParseResult (*parseInner)(AsmParser &, AttrT &)) {
  AttrT attr;
  if (parser.parseLess() || parseInner(parser, attr) || parser.parseGreater())
    return {};
  return attr;
}

Attribute HardwareAttr::parse(AsmParser &parser, Type) {
  return parseBracketed(parser, parseHardware);
}

void HardwareAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printHardware(printer, nullptr, *this);
  printer << '>';
}

Attribute MoveAttr::parse(AsmParser &parser, Type) {
  HardwareAttr from, to;
  FunctionType signature;
  if (parser.parseLess() || parseHardware(parser, from) ||
      parser.parseKeyword("to") || parseHardware(parser, to) ||
      (succeeded(parser.parseOptionalKeyword("in")) &&
       parser.parseType(signature)) ||
      parser.parseGreater())
    return {};
  return get(parser.getContext(), from, to, signature);
}

void MoveAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printHardware(printer, nullptr, getFrom());
  printer << " to ";
  printHardware(printer, nullptr, getTo());
  if (getSignature())
    printer << " in " << getSignature();
  printer << '>';
}

Attribute DeviceAttr::parse(AsmParser &parser, Type) {
  HardwareAttr hardware;
  int64_t ordinal = 0;
  if (parser.parseLess() || parseHardware(parser, hardware))
    return {};
  SMLoc loc = parser.getCurrentLocation();
  if ((succeeded(parser.parseOptionalComma()) &&
       parser.parseInteger(ordinal)) ||
      parser.parseGreater())
    return {};
  if (llvm::isUInt<16>(ordinal))
    return get(parser.getContext(), hardware, ordinal);
  parser.emitError(loc, "a device's number is from 0 to 65535, not ")
      << ordinal;
  return {};
}

void DeviceAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printHardware(printer, nullptr, getHardware());
  if (getOrdinal() != 0)
    printer << ", " << getOrdinal();
  printer << '>';
}

Attribute OpNameAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  Attribute callee = parseBracketed(parser, parseCallee);
  if (!isa_and_present<FlatSymbolRefAttr>(callee))
    return callee;
  parser.emitError(loc, "expected an op's name in quotes");
  return {};
}

void OpNameAttr::print(AsmPrinter &printer) const {
  printer << '<' << formatCallee(*this) << '>';
}

Attribute BoundAttr::parse(AsmParser &parser, Type) {
  return parseBracketed(parser, parseBound);
}

void BoundAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printBound(printer, *this);
  printer << '>';
}

bool BoundAttr::accepts(Type type) const {
  switch (getTypeClass()) {
  case TypeClass::Listed:
    return llvm::is_contained(getTypes(), type);
  case TypeClass::Integer:
    return type.isInteger() && !type.isInteger(1);
  case TypeClass::Float:
    return isa<FloatType>(type);
  case TypeClass::Complex:
    return isa<ComplexType>(type);
  }
  llvm_unreachable("unknown class of types");
}

Attribute AnyValueAttr::parse(AsmParser &parser, Type) {
  return get(parser.getContext());
}

void AnyValueAttr::print(AsmPrinter &) const {}

//===- Syntax.cpp - Syntax that several ops share -------------------------===//

#include "Dialect/Syntax.h"

using namespace mlir;
using namespace mlir::kin;

ParseResult kin::parseHardware(AsmParser &parser, HardwareAttr &hardware) {
  std::string name;
  if (parser.parseOptionalKeywordOrString(&name))
    return parser.emitError(parser.getCurrentLocation(),
                            "expected a hardware name");
  hardware = HardwareAttr::get(parser.getContext(), name);
  return success();
}

void kin::printHardware(AsmPrinter &printer, Operation *,
                        HardwareAttr hardware) {
  printer.printKeywordOrString(hardware.getName());
}

ParseResult kin::parseCallee(AsmParser &parser, Attribute &callee) {
  MLIRContext *context = parser.getContext();
  if (StringAttr symbol; succeeded(parser.parseOptionalSymbolName(symbol))) {
    callee = FlatSymbolRefAttr::get(symbol);
    return success();
  }
  std::string name;
  if (parser.parseOptionalString(&name))
    return parser.emitError(parser.getCurrentLocation(),
                            "expected a callee: @function or \"dialect.op\"");
  context->getOrLoadDialect(StringRef(name).split('.').first);
  callee = OpNameAttr::get(context, name);
  return success();
}

void kin::printCallee(AsmPrinter &printer, Operation *, Attribute callee) {
  printer << formatCallee(callee);
}

ParseResult kin::parseOptionalOn(AsmParser &parser, HardwareAttr &hardware) {
  return failure(!hardware && succeeded(parser.parseOptionalKeyword("on")) &&
                 parseHardware(parser, hardware));
}

ParseResult kin::parsePlacement(AsmParser &parser, HardwareAttr &hardware,
                                DictionaryAttr &calleeAttrs,
                                NamedAttrList &ownAttrs) {
  SMLoc loc = parser.getCurrentLocation();
  NamedAttrList written;
  if (parseOptionalOn(parser, hardware) ||
      parser.parseOptionalAttrDict(written) ||
      parseOptionalOn(parser, hardware))
    return failure();

  NamedAttrList forCallee(calleeAttrs);
  for (NamedAttribute attr : written) {
    NamedAttrList &list =
        attr.getName().strref().contains('.') ? ownAttrs : forCallee;
    if (list.set(attr.getName(), attr.getValue()))
      return parser.emitError(loc, "duplicate attribute ") << attr.getName();
  }
  if (!forCallee.empty())
    calleeAttrs = forCallee.getDictionary(parser.getContext());
  return success();
}

void kin::printPlacement(OpAsmPrinter &printer, Operation *op,
                         HardwareAttr hardware, DictionaryAttr calleeAttrs,
                         DictionaryAttr) {
  if (hardware) {
    printer << " on ";
    printHardware(printer, op, hardware);
  }
  NamedAttrList all(calleeAttrs);
  all.append(op->getDiscardableAttrs());
  printer.printOptionalAttrDict(all);
}

FailureOr<int32_t> kin::parseOperandGroup(OpAsmParser &parser,
                                          OperationState &state) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  SmallVector<Type> types;
  if (parser.parseLParen() || parser.parseOperandList(operands) ||
      (!operands.empty() && parser.parseColonTypeList(types)) ||
      parser.parseRParen() ||
      parser.resolveOperands(operands, types, loc, state.operands))
    return failure();
  return static_cast<int32_t>(operands.size());
}

void kin::printOperandGroup(OpAsmPrinter &printer, StringRef keyword,
                            ValueRange operands) {
  printer << ' ' << keyword << '(' << operands;
  if (!operands.empty())
    printer << " : " << operands.getTypes();
  printer << ')';
}

ParseResult kin::parseTypeList(AsmParser &parser, ArrayAttr &types) {
  SmallVector<Type> parsed;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
        return parser.parseType(parsed.emplace_back());
      }))
    return failure();
  types = parser.getBuilder().getTypeArrayAttr(parsed);
  return success();
}

void kin::printTypeList(AsmPrinter &printer, Operation *, ArrayAttr types) {
  printer << '(';
  llvm::interleaveComma(types.getAsValueRange<TypeAttr>(), printer);
  printer << ')';
}

ParseResult kin::parseResultTypes(AsmParser &parser,
                                  SmallVectorImpl<Type> &types) {
  bool isEnclosed = succeeded(parser.parseOptionalLParen());
  return failure(parser.parseTypeList(types) ||
                 (isEnclosed && parser.parseRParen()));
}

void kin::printResultTypes(AsmPrinter &printer, Operation *, TypeRange types) {
  llvm::interleaveComma(types, printer);
}

ParseResult
kin::parseSizes(OpAsmParser &parser,
                SmallVectorImpl<OpAsmParser::UnresolvedOperand> &sizes) {
  return parser.parseOperandList(sizes, AsmParser::Delimiter::OptionalParen);
}

void kin::printSizes(OpAsmPrinter &printer, Operation *, ValueRange sizes) {
  if (!sizes.empty())
    printer << '(' << sizes << ')';
}

ParseResult kin::parseBound(AsmParser &parser, BoundAttr &bound) {
  std::string variable;
  if (parser.parseKeywordOrString(&variable) || parser.parseColon())
    return failure();

  SMLoc loc = parser.getCurrentLocation();
  std::optional<TypeClass> typeClass = TypeClass::Listed;
  SmallVector<Type> types;
  if (StringRef keyword; succeeded(parser.parseOptionalKeyword(&keyword)))
    typeClass = symbolizeTypeClass(keyword);
  else if (parser.parseCommaSeparatedList(
               AsmParser::Delimiter::OptionalSquare,
               [&] { return parser.parseType(types.emplace_back()); }))
    return failure();
  if (!typeClass || (typeClass == TypeClass::Listed && types.empty()))
    return parser.emitError(loc, "expected 'integer', 'float', 'complex' or a "
                                 "list of types such as [f32, i32]");

  MLIRContext *context = parser.getContext();
  bound = BoundAttr::get(context, StringAttr::get(context, variable),
                         *typeClass, types);
  return success();
}

void kin::printBound(AsmPrinter &printer, BoundAttr bound) {
  printer.printKeywordOrString(bound.getVariable());
  printer << ": ";
  if (bound.getTypeClass() == TypeClass::Listed)
    printer << '[' << bound.getTypes() << ']';
  else
    printer << stringifyTypeClass(bound.getTypeClass());
}

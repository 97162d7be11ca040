//===- Syntax.h - Syntax that several ops share -----------------*- C++ -*-===//

#ifndef KIN_DIALECT_SYNTAX_H
#define KIN_DIALECT_SYNTAX_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// A hardware name alone: `dpu`.
ParseResult parseHardware(AsmParser &parser, HardwareAttr &hardware);
void printHardware(AsmPrinter &printer, Operation *op, HardwareAttr hardware);

/// `@f` or `"math.sin"`.
ParseResult parseCallee(AsmParser &parser, Attribute &callee);
void printCallee(AsmPrinter &printer, Operation *op, Attribute callee);

/// `on dpu` or nothing. It reads nothing if `hardware` is set already.
ParseResult parseOptionalOn(AsmParser &parser, HardwareAttr &hardware);

/// `on dpu` and `{attributes}`, each optional, in either order. Attributes with
/// a dialect prefix are the op's own, and the rest are the callee's. What was
/// parsed by an earlier call is kept.
ParseResult parsePlacement(AsmParser &parser, HardwareAttr &hardware,
                           DictionaryAttr &calleeAttrs,
                           NamedAttrList &ownAttrs);
void printPlacement(OpAsmPrinter &printer, Operation *op, HardwareAttr hardware,
                    DictionaryAttr calleeAttrs, DictionaryAttr = {});

/// `keyword(%a, %b : A, B)`. The parser starts after the keyword, and returns
/// the number of operands.
FailureOr<int32_t> parseOperandGroup(OpAsmParser &parser,
                                     OperationState &state);
void printOperandGroup(OpAsmPrinter &printer, StringRef keyword,
                       ValueRange operands);

/// `(A, B)`.
ParseResult parseTypeList(AsmParser &parser, ArrayAttr &types);
void printTypeList(AsmPrinter &printer, Operation *op, ArrayAttr types);

/// `A, B`, or the same in parentheses.
ParseResult parseResultTypes(AsmParser &parser, SmallVectorImpl<Type> &types);
void printResultTypes(AsmPrinter &printer, Operation *op, TypeRange types);

/// `(%m, %n)`, `()` or nothing.
ParseResult parseSizes(OpAsmParser &parser,
                       SmallVectorImpl<OpAsmParser::UnresolvedOperand> &sizes);
void printSizes(OpAsmPrinter &printer, Operation *op, ValueRange sizes);

/// The value of a `kin.constant`.
ParseResult parseNumber(AsmParser &parser, Attribute &value);
void printNumber(AsmPrinter &printer, Operation *op, Attribute value);

/// `T: float` or `T: [f32, i32]`.
ParseResult parseBound(AsmParser &parser, BoundAttr &bound);
void printBound(AsmPrinter &printer, BoundAttr bound);

} // namespace mlir::kin

#endif // KIN_DIALECT_SYNTAX_H

//===- KinTypes.cpp - Type variables --------------------------------------===//

#include "kin/Dialect/Kin.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;

static ParseResult parseVariableName(AsmParser &parser, StringAttr &variable) {
  std::string name;
  if (parser.parseKeywordOrString(&name))
    return failure();
  variable = StringAttr::get(parser.getContext(), name);
  return success();
}

static void printVariableName(AsmPrinter &printer, StringAttr variable) {
  printer.printKeywordOrString(variable);
}

#define GET_TYPEDEF_CLASSES
#include "kin/Dialect/KinTypes.cpp.inc"

void KinDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "kin/Dialect/KinTypes.cpp.inc"
      >();
}

bool kin::isGeneric(Type type) {
  // Most types are scalars, which need no walker.
  if (type.isIntOrIndexOrFloat())
    return false;
  return type
      .walk([](Type part) {
        return isa<VarType, RealType>(part) ? WalkResult::interrupt()
                                            : WalkResult::advance();
      })
      .wasInterrupted();
}

//===- Descriptors.cpp - Compile-time descriptors -------------------------===//

#include "kin/Dialect/Kin.h"

using namespace mlir;
using namespace mlir::kin;

Type DescriptorType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  StringAttr library;
  DictionaryAttr fields;
  if (parser.parseLess() || parser.parseAttribute(library) ||
      parser.parseComma() || parser.parseAttribute(fields) ||
      parser.parseGreater())
    return {};
  return parser.getChecked<DescriptorType>(loc, parser.getContext(), library,
                                           fields);
}

void DescriptorType::print(AsmPrinter &printer) const {
  printer << '<' << getLibrary() << ", " << getFields() << '>';
}

LogicalResult
DescriptorType::verify(function_ref<InFlightDiagnostic()> emitError,
                       StringAttr library, DictionaryAttr) {
  if (library.empty())
    return emitError() << "a descriptor must name its library";
  return success();
}

LogicalResult QueryOp::verify() {
  if (getResults().empty())
    return emitOpError("needs at least one result");
  return success();
}

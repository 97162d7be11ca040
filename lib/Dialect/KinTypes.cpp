//===- KinTypes.cpp - Types -----------------------------------------------===//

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

static StringRef getItemMnemonic(bool isGrouped) {
  return isGrouped ? "nd_item" : "item";
}

Type KinDialect::parseType(DialectAsmParser &parser) const {
  SMLoc loc = parser.getCurrentLocation();
  StringRef mnemonic;
  Type type;
  if (generatedTypeParser(parser, &mnemonic, type).has_value())
    return type;
  for (bool isGrouped : {false, true}) {
    if (mnemonic != getItemMnemonic(isGrouped))
      continue;
    unsigned rank = 0;
    if (parser.parseLess() || parser.parseInteger(rank) ||
        parser.parseGreater())
      return {};
    return parser.getChecked<ItemType>(loc, getContext(), rank, isGrouped);
  }
  parser.emitError(loc, "unknown type '!kin.")
      << mnemonic << "'; expected var, real, item, nd_item or descriptor";
  return {};
}

void KinDialect::printType(Type type, DialectAsmPrinter &printer) const {
  if (auto item = dyn_cast<ItemType>(type))
    printer << getItemMnemonic(item.getGrouped()) << '<' << item.getRank()
            << '>';
  else
    (void)generatedTypePrinter(type, printer);
}

LogicalResult ItemType::verify(function_ref<InFlightDiagnostic()> emitError,
                               unsigned rank, bool) {
  if (rank >= 1 && rank <= kMaxRank)
    return success();
  return emitError() << "a work item has 1 to " << kMaxRank
                     << " dimensions, not " << rank;
}

DeviceAttr kin::getDevice(Type type) {
  auto array = dyn_cast<BaseMemRefType>(type);
  return array ? dyn_cast_if_present<DeviceAttr>(array.getMemorySpace())
               : nullptr;
}

BaseMemRefType kin::withDevice(BaseMemRefType type, DeviceAttr device) {
  if (auto ranked = dyn_cast<MemRefType>(type))
    return MemRefType(MemRefType::Builder(ranked).setMemorySpace(device));
  return UnrankedMemRefType::get(type.getElementType(), device);
}

Type kin::eraseDevice(Type type) {
  return getDevice(type) ? withDevice(cast<BaseMemRefType>(type), nullptr)
                         : type;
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

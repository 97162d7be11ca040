//===- KernelOps.cpp - Launches, signatures and positions -----------------===//

#include "Dialect/Callee.h"
#include "Dialect/Syntax.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::kin;

/// The item that `kernel`, a symbol's op, takes; null if it does not say.
static ItemType getItemOf(Operation *kernel) {
  ArrayRef<Type> inputs;
  if (auto own = dyn_cast_if_present<KernelOp>(kernel))
    inputs = own.getFunctionType().getInputs();
  else if (auto function = dyn_cast_if_present<FunctionOpInterface>(kernel))
    inputs = function.getArgumentTypes();
  return inputs.empty() ? nullptr : dyn_cast<ItemType>(inputs.front());
}

static FunctionType getKernelType(MLIRContext *context, ItemType item,
                                  TypeRange arguments) {
  SmallVector<Type> inputs;
  if (item)
    inputs.push_back(item);
  llvm::append_range(inputs, llvm::map_range(arguments, eraseDevice));
  return FunctionType::get(context, inputs, {});
}

//===----------------------------------------------------------------------===//
// LaunchOp
//===----------------------------------------------------------------------===//

ParseResult LaunchOp::parse(OpAsmParser &parser, OperationState &result) {
  auto &properties = result.getOrAddProperties<Properties>();
  auto parseOn = [&] { return parseOptionalOn(parser, properties.hardware); };
  auto parseIndices = [&](int32_t &count) {
    SmallVector<OpAsmParser::UnresolvedOperand> operands;
    if (parser.parseOperandList(operands, AsmParser::Delimiter::Paren))
      return failure();
    count = static_cast<int32_t>(operands.size());
    return LogicalResult(parser.resolveOperands(
        operands, parser.getBuilder().getIndexType(), result.operands));
  };
  auto &[numRange, numLocal, numArguments] = properties.operandSegmentSizes;
  numLocal = numArguments = 0;
  if (parseCallee(parser, properties.callee) || parseOn() ||
      parser.parseKeyword("range") || failed(parseIndices(numRange)) ||
      (succeeded(parser.parseOptionalKeyword("local")) &&
       failed(parseIndices(numLocal))) ||
      parseOn())
    return failure();
  if (succeeded(parser.parseOptionalKeyword("args"))) {
    FailureOr<int32_t> count = parseOperandGroup(parser, result);
    if (failed(count))
      return failure();
    numArguments = *count;
  }
  return failure(parseOn() || parser.parseOptionalAttrDict(result.attributes));
}

void LaunchOp::print(OpAsmPrinter &p) {
  p << ' ' << getCallee() << " range(" << getRange() << ')';
  if (!getLocal().empty())
    p << " local(" << getLocal() << ')';
  printOperandGroup(p, "args", getArguments());
  printPlacement(p, *this, getHardwareAttr(), nullptr);
}

ItemType LaunchOp::getItemType() {
  return ItemType::get(getContext(), getRange().size(), !getLocal().empty());
}

FunctionType LaunchOp::getCalleeType() {
  return getKernelType(getContext(), getItemType(), getArguments().getTypes());
}

LogicalResult LaunchOp::verify() {
  size_t rank = getRange().size();
  if (rank < 1 || rank > ItemType::kMaxRank)
    return emitOpError("needs a range of 1 to ")
           << ItemType::kMaxRank << " dimensions, not " << rank;
  if (!getLocal().empty() && getLocal().size() != rank)
    return emitOpError(
               "needs as many local sizes as its range has dimensions, ")
           << rank << ", not " << getLocal().size();
  if ((*this)->getParentOfType<KernelOp>())
    return emitOpError("cannot be inside a kernel");
  if (llvm::any_of(getArguments().getTypes(), llvm::IsaPred<ItemType>))
    return emitOpError("makes the work item itself, so it cannot pass one");
  if (!getHardware() && llvm::none_of(getArguments().getTypes(),
                                      llvm::IsaPred<BaseMemRefType, VarType>))
    return emitOpError("has no array to say where it runs, so it needs 'on'");
  return verifySameDevice(*this, getArguments());
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (failed(verifyCallee(*this, getCallee(), symbols)))
    return failure();
  Operation *kernel = symbols.lookupNearestSymbolFrom(
      *this, cast<FlatSymbolRefAttr>(getCallee()));
  ItemType wanted = getItemOf(kernel);
  if (isa<FunctionOp>(kernel) || wanted == getItemType())
    return success();
  InFlightDiagnostic error = emitError() << getCallee();
  if (!wanted)
    error << " is not a kernel, since it does not take a work item first";
  else if (wanted.getRank() != getRange().size())
    error << " takes " << wanted << ", but the range has " << getRange().size()
          << (getRange().size() == 1 ? " dimension" : " dimensions");
  else
    error << " takes " << wanted << ", so its launch "
          << (wanted.getGrouped() ? "needs" : "cannot have") << " 'local'";
  error.attachNote(kernel->getLoc()) << "declared here";
  return error;
}

//===----------------------------------------------------------------------===//
// SpecializeOp
//===----------------------------------------------------------------------===//

static bool listsItem(SpecializeOp op) {
  auto types = op.getTypes().getAsValueRange<TypeAttr>();
  return !types.empty() && isa<ItemType>(*types.begin());
}

FunctionType SpecializeOp::getCalleeType() {
  ItemType item;
  if (!listsItem(*this))
    item = getItemOf(SymbolTable::lookupNearestSymbolFrom(
        *this, cast<FlatSymbolRefAttr>(getCallee())));
  return getKernelType(getContext(), item,
                       llvm::to_vector(getTypes().getAsValueRange<TypeAttr>()));
}

LogicalResult SpecializeOp::verify() {
  for (Type type : getTypes().getAsValueRange<TypeAttr>())
    if (isGeneric(type))
      return emitOpError("needs concrete types, not ") << type;
  return success();
}

LogicalResult SpecializeOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (failed(verifyCallee(*this, getCallee(), symbols)))
    return failure();
  if (listsItem(*this) || getItemOf(symbols.lookupNearestSymbolFrom(
                              *this, cast<FlatSymbolRefAttr>(getCallee()))))
    return success();
  return emitOpError("must list the work item's type first, since ")
         << getCallee() << " is not a kin.kernel";
}

//===----------------------------------------------------------------------===//
// IdOp and RangeOp
//===----------------------------------------------------------------------===//

template <typename OpT>
static LogicalResult verifyPosition(OpT op) {
  ItemType item = op.getItem().getType();
  if (op.getDimension() >= item.getRank())
    return op.emitOpError("asks for dimension ")
           << op.getDimensionAttr().getInt() << ", which " << item << " lacks";
  if (op.getLevel() != Level::Global && !item.getGrouped())
    return op.emitOpError("with '")
           << stringifyLevel(op.getLevel())
           << "' needs a !kin.nd_item, since a !kin.item has no group";
  return success();
}

LogicalResult IdOp::verify() { return verifyPosition(*this); }

LogicalResult RangeOp::verify() { return verifyPosition(*this); }

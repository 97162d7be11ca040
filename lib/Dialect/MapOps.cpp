//===- MapOps.cpp - kin.map and kin.reduce --------------------------------===//

#include "Dialect/Assignment.h"
#include "Dialect/Callee.h"
#include "Dialect/Syntax.h"

using namespace mlir;
using namespace mlir::kin;

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

/// Parses a callee, `ins(...)` and `lastGroup(...)`, and returns the groups'
/// sizes. `on` and the attributes may follow the callee or the operands.
template <typename OpT>
static FailureOr<std::array<int32_t, 2>> parseArraySite(OpAsmParser &parser,
                                                        StringRef lastGroup,
                                                        OperationState &state) {
  auto &properties = state.getOrAddProperties<typename OpT::Properties>();
  auto parseSitePlacement = [&] {
    return parsePlacement(parser, properties.hardware, properties.callee_attrs,
                          state.attributes);
  };
  if (parseCallee(parser, properties.callee) || parseSitePlacement() ||
      parser.parseKeyword("ins"))
    return failure();
  FailureOr<int32_t> first = parseOperandGroup(parser, state);
  if (failed(first) || parser.parseKeyword(lastGroup))
    return failure();
  FailureOr<int32_t> last = parseOperandGroup(parser, state);
  if (failed(last) || parseSitePlacement())
    return failure();
  return std::array{*first, *last};
}

static void printArraySite(OpAsmPrinter &printer, DispatchSite site,
                           ValueRange inputs, StringRef lastGroup,
                           ValueRange rest) {
  printer << ' ' << formatCallee(site.getCalleeAttr());
  printOperandGroup(printer, "ins", inputs);
  printOperandGroup(printer, lastGroup, rest);
  printPlacement(printer, site, site.getHardwareAttr(),
                 site.getCalleeAttrsAttr());
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

template <typename EffectT>
static void addArrayEffects(MutableArrayRef<OpOperand> operands,
                            Effects &effects) {
  for (OpOperand &operand : operands)
    if (isa<MemRefType>(operand.get().getType()))
      effects.emplace_back(EffectT::get(), &operand);
}

/// A callee, or an overload of it, may touch any memory, and may fail.
static void addCalleeEffects(Effects &effects) {
  effects.emplace_back(MemoryEffects::Read::get());
  effects.emplace_back(MemoryEffects::Write::get());
}

void MapOp::getEffects(Effects &effects) {
  addArrayEffects<MemoryEffects::Read>(getInputsMutable(), effects);
  addArrayEffects<MemoryEffects::Write>(getOutputsMutable(), effects);
  addCalleeEffects(effects);
}

void ReduceOp::getEffects(Effects &effects) {
  addArrayEffects<MemoryEffects::Read>(getInputMutable(), effects);
  addCalleeEffects(effects);
}

//===----------------------------------------------------------------------===//
// MapOp
//===----------------------------------------------------------------------===//

ParseResult MapOp::parse(OpAsmParser &parser, OperationState &result) {
  auto sizes = parseArraySite<MapOp>(parser, "outs", result);
  if (failed(sizes))
    return failure();
  result.getOrAddProperties<Properties>().operandSegmentSizes = *sizes;
  return success();
}

void MapOp::print(OpAsmPrinter &p) {
  printArraySite(p, *this, getInputs(), "outs", getOutputs());
}

static Type getElementType(Type operand) {
  auto array = dyn_cast<MemRefType>(operand);
  return array ? array.getElementType() : operand;
}

FunctionType MapOp::getCalleeType() {
  return FunctionType::get(
      getContext(), llvm::map_to_vector(getInputs().getTypes(), getElementType),
      llvm::map_to_vector(getOutputs().getTypes(), getElementType));
}

static LogicalResult verifyArrays(Operation *op) {
  for (Type type : op->getOperandTypes())
    if (auto array = dyn_cast<MemRefType>(type); array && !array.isStrided())
      return op->emitOpError("needs a strided layout, not ") << type;
  return verifySameDevice(cast<DispatchSite>(op), op->getOperands());
}

/// Narrows `shape`, from its last dimension, with what `sizes` must equal.
/// Returns false if the static sizes can never agree.
static bool refineShape(MutableArrayRef<int64_t> shape, ArrayRef<int64_t> sizes,
                        bool broadcasts) {
  if (broadcasts ? sizes.size() > shape.size() : sizes.size() != shape.size())
    return false;
  for (auto [known, size] : llvm::zip(shape.take_back(sizes.size()), sizes)) {
    if (ShapedType::isDynamic(size) || (broadcasts && size == 1))
      continue;
    if (ShapedType::isStatic(known) && known != size)
      return false;
    known = size;
  }
  return true;
}

LogicalResult MapOp::verify() {
  if (getOutputs().empty())
    return emitOpError("needs at least one output");
  if (isAssignment(*this) &&
      (getOutputs().size() > 1 || getSources(*this).size() > 1))
    return emitOpError(
        "with 'kin.assign' has one output and at most one other array");
  auto first = cast<MemRefType>(getOutputs().front().getType());
  SmallVector<int64_t> shape(first.getShape());
  for (Type type : getOutputs().getTypes())
    if (!refineShape(shape, cast<MemRefType>(type).getShape(), false))
      return emitOpError("outputs never broadcast, but ")
             << first << " and " << type << " differ in shape";

  for (auto [number, type] : llvm::enumerate(getInputs().getTypes())) {
    if (isa<TensorType, UnrankedMemRefType>(type))
      return emitOpError("input ")
             << number + 1 << " must be a scalar or a ranked memref, not "
             << type;
    auto array = dyn_cast<MemRefType>(type);
    if (array && !refineShape(shape, array.getShape(), true))
      return emitOpError("cannot broadcast input ")
             << number + 1 << ", " << type << ", to the shape of the output, "
             << first;
  }
  return verifyArrays(*this);
}

LogicalResult MapOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCallee(*this, getCallee(), symbols);
}

//===----------------------------------------------------------------------===//
// ReduceOp
//===----------------------------------------------------------------------===//

ParseResult ReduceOp::parse(OpAsmParser &parser, OperationState &result) {
  auto sizes = parseArraySite<ReduceOp>(parser, "init", result);
  if (failed(sizes))
    return failure();
  if (*sizes != std::array{1, 1})
    return parser.emitError(parser.getNameLoc(),
                            "takes one array and one initial value");
  result.addTypes(result.operands.back().getType());
  return success();
}

void ReduceOp::print(OpAsmPrinter &p) {
  printArraySite(p, *this, getInput(), "init", getInit());
}

FunctionType ReduceOp::getCalleeType() {
  return FunctionType::get(getContext(), {getType(), getType()}, getType());
}

LogicalResult ReduceOp::verify() {
  Type element = getInput().getType().getElementType();
  if (element != getType())
    return emitOpError("needs 'init' of the element type ")
           << element << ", not " << getType();
  return verifyArrays(*this);
}

LogicalResult ReduceOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCallee(*this, getCallee(), symbols);
}

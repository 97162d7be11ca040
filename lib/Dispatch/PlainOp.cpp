//===- PlainOp.cpp - Builds the op that a callee names --------------------===//

#include "Dispatch/PlainOp.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr StringLiteral kSegmentsAttrName = "operandSegmentSizes";

bool kin::isOnIndex(FunctionType type) {
  auto holdsIndex = [](Type part) {
    return getElementTypeOrSelf(part).isIndex();
  };
  return llvm::any_of(type.getResults(), holdsIndex) ||
         (type.getNumInputs() != 0 &&
          llvm::all_of(type.getInputs(), holdsIndex));
}

DictionaryAttr kin::getPlainOpAttributes(Operation *op) {
  NamedAttrList attrs(
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute()));
  // Nothing says which of an unregistered op's attributes are discardable,
  // except the convention that those have a dialect's prefix.
  for (NamedAttribute attr : op->getRawDictionaryAttrs())
    if (op->isRegistered()
            ? llvm::is_contained(op->getName().getAttributeNames(),
                                 attr.getName())
            : !attr.getName().strref().contains('.'))
      attrs.set(attr.getName(), attr.getValue());
  return attrs.getDictionary(op->getContext());
}

//===----------------------------------------------------------------------===//
// Named linalg ops
//===----------------------------------------------------------------------===//

static SmallVector<AffineMap> getDefaultMaps(OperationName name,
                                             FunctionType type) {
  MLIRContext *context = type.getContext();
  TypeID id = name.getTypeID();
  if (id == TypeID::get<linalg::MatmulOp>())
    return linalg::MatmulOp::getDefaultIndexingMaps(context);
  if (id == TypeID::get<linalg::BatchMatmulOp>())
    return linalg::BatchMatmulOp::getDefaultIndexingMaps(context);
  if (id == TypeID::get<linalg::BatchReduceMatmulOp>())
    return linalg::BatchReduceMatmulOp::getDefaultIndexingMaps(context);
  if (id != TypeID::get<linalg::ElementwiseOp>() || type.getInputs().empty())
    return {};
  auto output = dyn_cast<ShapedType>(type.getInputs().back());
  if (!output || !output.hasRank())
    return {};
  return linalg::ElementwiseOp::getDefaultIndexingMaps(
      type.getNumInputs(), output.getRank(), context);
}

/// What linalg's parsers fill in. Every named op has one output, the last.
static NamedAttrList getImpliedAttributes(OperationName name,
                                          FunctionType type) {
  NamedAttrList attrs;
  if (!name.hasInterface<linalg::LinalgOp>())
    return attrs;
  Builder builder(type.getContext());
  if (name.hasTrait<OpTrait::AttrSizedOperandSegments>())
    attrs.set(kSegmentsAttrName,
              builder.getDenseI32ArrayAttr(
                  {static_cast<int32_t>(type.getNumInputs()) - 1, 1}));
  if (SmallVector<AffineMap> maps = getDefaultMaps(name, type); !maps.empty())
    attrs.set("indexing_maps", builder.getAffineMapArrayAttr(maps));
  return attrs;
}

/// Linalg prints these even when they hold what their absence means.
static bool isLinalgDefault(NamedAttribute attr) {
  if (auto cast = dyn_cast<linalg::TypeFnAttr>(attr.getValue()))
    return cast.getValue() == linalg::TypeFn::cast_signed;
  auto steps = dyn_cast<DenseIntElementsAttr>(attr.getValue());
  return (attr.getName() == "strides" || attr.getName() == "dilations") &&
         steps && steps.isSplat() && steps.getSplatValue<APInt>().isOne();
}

/// Upstream's body builders trust their input, so it is checked first.
static LogicalResult
buildLinalgBody(linalg::LinalgOp op,
                function_ref<InFlightDiagnostic()> emitError) {
  auto segments = op->getAttrOfType<DenseI32ArrayAttr>(kSegmentsAttrName);
  int64_t count = op->getNumOperands();
  if (count == 0 ||
      (segments && (segments[0] != count - 1 || segments[1] != 1)) ||
      !isa<MemRefType, RankedTensorType>(op->getOperands().back().getType()))
    return emitError() << "needs one ranked output as its last operand";
  SmallVector<Type> elements =
      llvm::map_to_vector(op->getOperandTypes(), [](Type type) {
        return isa<MemRefType, RankedTensorType>(type)
                   ? getElementTypeOrSelf(type)
                   : type;
      });
  for (Type element : elements)
    if (!element.isIntOrIndexOrFloat() && !isa<ComplexType>(element))
      return emitError() << "needs numbers as elements, not " << element;

  ImplicitLocOpBuilder builder(op.getLoc(), op.getContext());
  Block *body = builder.createBlock(&op->getRegion(0), {}, elements,
                                    SmallVector<Location>(count, op.getLoc()));
  if (auto maps = op.getIndexingMaps();
      maps && static_cast<int64_t>(maps.size()) != count)
    return emitError() << "takes " << maps.size() << " operands, not " << count;
  bool hasFailed = false;
  op.getRegionBuilder()(builder, *body, op->getAttrs(), [&] {
    hasFailed = true;
    return emitError();
  });
  return failure(hasFailed);
}

//===----------------------------------------------------------------------===//
// Any op
//===----------------------------------------------------------------------===//

/// Creating an op takes the properties that are not attributes as discardable.
static LogicalResult
setProperties(Operation *op, function_ref<InFlightDiagnostic()> emitError) {
  auto initial =
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  if (!initial)
    return success();
  NamedAttrList properties(initial);
  for (NamedAttribute property : initial)
    if (Attribute given = op->removeDiscardableAttr(property.getName()))
      properties.set(property.getName(), given);
  return op->setPropertiesFromAttribute(
      properties.getDictionary(op->getContext()), emitError);
}

Operation *kin::buildPlainOp(OpBuilder &builder, Location loc, OpNameAttr name,
                             ValueRange operands, TypeRange results,
                             DictionaryAttr attrs) {
  OperationName opName = name.getOperationName();
  auto emitOpError = [&] {
    return emitError(loc) << "'" << name.getName() << "' op ";
  };
  NamedAttrList all =
      getImpliedAttributes(opName, builder.getFunctionType(operands, results));
  if (attrs)
    for (NamedAttribute attr : attrs)
      all.set(attr.getName(), attr.getValue());
  if (failed(opName.verifyInherentAttrs(all, emitOpError)))
    return nullptr;

  OperationState state(loc, opName, operands, results, all);
  if (opName.hasInterface<linalg::LinalgOp>())
    state.addRegion();
  OwningOpRef<Operation *> op = Operation::create(state);
  if (failed(setProperties(*op, emitOpError)))
    return nullptr;
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op.get()))
    if (failed(buildLinalgBody(linalgOp, emitOpError)))
      return nullptr;
  return builder.insert(op.release());
}

std::optional<std::string>
kin::withPlainOp(OpNameAttr name, FunctionType type, DictionaryAttr attrs,
                 function_ref<void(Operation *)> use) {
  Location loc = UnknownLoc::get(name.getContext());
  OwningOpRef<func::FuncOp> scratch = func::FuncOp::create(loc, "", type);
  auto builder = OpBuilder::atBlockEnd(scratch->addEntryBlock());
  Operation *op = nullptr;
  if (std::optional<Report> error = captureError(name.getContext(), [&] {
        op = buildPlainOp(builder, loc, name, scratch->getArguments(),
                          type.getResults(), attrs);
        if (op)
          (void)verify(op);
      }))
    return error->message;
  if (use)
    use(op);
  return std::nullopt;
}

DictionaryAttr kin::dropDefaults(OpNameAttr name, FunctionType type,
                                 DictionaryAttr attrs) {
  MLIRContext *context = name.getContext();
  OperationName opName = name.getOperationName();
  if (!attrs || attrs.empty() || !opName.isRegistered())
    return attrs ? attrs : DictionaryAttr::get(context);

  NamedAttrList implied = getImpliedAttributes(opName, type);
  auto initial = getInitialAttributes(name);
  // The default of an optional attribute is known only to the op's accessor,
  // and to its printer, which leaves it out.
  auto print = [&](DictionaryAttr given) {
    std::string text;
    withPlainOp(name, type, given, [&](Operation *op) {
      llvm::raw_string_ostream os(text);
      op->print(os,
                OpPrintingFlags().assumeVerified().printGenericOpForm(false));
    });
    return text;
  };
  std::string whole = print(attrs);
  auto isDefault = [&](NamedAttribute attr) {
    if (attr.getValue() == implied.get(attr.getName()) ||
        llvm::is_contained(initial,
                           std::pair(attr.getName(), attr.getValue())) ||
        (opName.hasInterface<linalg::LinalgOp>() && isLinalgDefault(attr)))
      return true;
    NamedAttrList others(attrs);
    others.erase(attr.getName());
    return !whole.empty() && whole == print(others.getDictionary(context));
  };
  return DictionaryAttr::get(
      context, llvm::filter_to_vector(attrs, std::not_fn(isDefault)));
}

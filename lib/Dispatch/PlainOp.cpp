//===- PlainOp.cpp - Builds the op that a callee names --------------------===//

#include "Dispatch/PlainOp.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::kin;

bool kin::isOnIndex(FunctionType type) {
  auto holdsIndex = [](Type part) {
    return getElementTypeOrSelf(part).isIndex();
  };
  return llvm::any_of(type.getResults(), holdsIndex) ||
         (type.getNumInputs() != 0 &&
          llvm::all_of(type.getInputs(), holdsIndex));
}

Call kin::getPlainCall(Operation *op) {
  MLIRContext *context = op->getContext();
  return {
      OpNameAttr::get(context, op->getName().getStringRef()), nullptr,
      FunctionType::get(context, op->getOperandTypes(), op->getResultTypes()),
      getPlainOpAttributes(op)};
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
  if (isa<linalg::LinalgOp>(*op) && failed(buildLinalgBody(*op, emitOpError)))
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

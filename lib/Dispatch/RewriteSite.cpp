//===- RewriteSite.cpp - Rewrites a site as its edge says -----------------===//

#include "Dispatch/Instantiate.h"

#include "Dispatch/PlainOp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace mlir::kin;

static void rewriteConstant(ConstantOp op) {
  IRRewriter builder(op);
  std::string problem;
  Attribute value = op.getTypedValue(problem);
  assert(value && "the verifier has accepted the constant");
  Operation *constant = nullptr;
  if (auto parts = dyn_cast<ArrayAttr>(value))
    constant =
        complex::ConstantOp::create(builder, op.getLoc(), op.getType(), parts);
  else
    constant =
        arith::ConstantOp::create(builder, op.getLoc(), cast<TypedAttr>(value));
  constant->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  builder.replaceOp(op, constant);
}

static void rewriteReference(Operation *op, Attribute symbol, StringAttr name) {
  if (cast<FlatSymbolRefAttr>(symbol).getAttr() == name)
    return;
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](SymbolRefAttr reference) {
    return std::pair(reference == symbol ? FlatSymbolRefAttr::get(name)
                                         : reference,
                     WalkResult::skip());
  });
  replacer.replaceElementsIn(op);
  if (!op->isRegistered() && op->getPropertiesAsAttribute())
    (void)op->setPropertiesFromAttribute(
        replacer.replace(op->getPropertiesAsAttribute()), nullptr);
}

/// A later run dispatches ops on memrefs again, and tensors may become memrefs.
/// Without the mark, it would choose the overload that `next` has passed over.
static bool needsLiteralMark(const Instance &from, const Edge &edge,
                             Operation *op) {
  if (!edge.isNext || isa<IntrinsicOp>(from.body))
    return false;
  return llvm::any_of(op->getOperandTypes(),
                      llvm::IsaPred<BaseMemRefType, TensorType>);
}

/// Gives a launch or a specialization the very types of its instance.
static void adoptTypes(Operation *op, FunctionType type) {
  OpBuilder builder(op);
  if (auto signature = dyn_cast<SpecializeOp>(op))
    return signature.setTypesAttr(builder.getTypeArrayAttr(type.getInputs()));
  for (auto [argument, taken] :
       llvm::zip_equal(cast<LaunchOp>(op).getArgumentsMutable(),
                       type.getInputs().drop_front())) {
    Type given = argument.get().getType();
    if (eraseDevice(given) == taken)
      continue;
    DeviceAttr device = getDevice(given);
    argument.set(castArray(
        builder, op->getLoc(), argument.get(),
        device ? withDevice(cast<BaseMemRefType>(taken), device) : taken));
  }
}

static void rewriteAttribute(Operation *op, ArrayAttr constants) {
  IRRewriter builder(op);
  builder.replaceOp(
      op, llvm::map_to_vector(constants, [&](Attribute value) -> Value {
        return arith::ConstantOp::create(builder, op->getLoc(),
                                         cast<TypedAttr>(value));
      }));
}

/// Has a loop or a linalg op name its hardware, if that is not its caller's.
static void markRegion(Operation *op, const Edge &edge) {
  op->removeDiscardableAttr(KinDialect::kHardwareAttrName);
  if (edge.isPlaced && edge.call.hardware != edge.caller)
    op->setDiscardableAttr(
        KinDialect::kHardwareAttrName,
        HardwareAttr::get(op->getContext(), edge.call.hardware->getName()));
}

void kin::rewriteSite(const Instance &from, const Edge &edge, Operation *op,
                      const InstanceNames &names) {
  Site::Kind kind = edge.site->kind;
  StringAttr name = names.lookup(edge.target);
  if (kind == Site::Kind::Constant)
    return rewriteConstant(cast<ConstantOp>(op));
  if (kind == Site::Kind::Attribute)
    return rewriteAttribute(op, edge.constants);
  if (edge.needsNoSearch)
    return;
  if (kind == Site::Kind::Reference)
    return rewriteReference(op, edge.site->callee, name);

  IRRewriter builder(op);
  for (StringRef mark :
       {KinDialect::kMovesAttrName, KinDialect::kWhileGuardedAttrName})
    op->removeDiscardableAttr(mark);
  if (isPlaceable(op))
    markRegion(op, edge);
  if (kind == Site::Kind::Region)
    return;
  if (kind == Site::Kind::Dispatch && !isa<DispatchOp>(op)) {
    auto site = cast<DispatchSite>(op);
    if (edge.isPlaced)
      site.setHardwareAttr(
          HardwareAttr::get(op->getContext(), edge.call.hardware->getName()));
    if (edge.target) {
      site.setCalleeAttr(FlatSymbolRefAttr::get(name));
      site.setCalleeAttrsAttr(nullptr);
    }
    if (edge.site->isKernelSite())
      adoptTypes(op, edge.target->type);
    return;
  }

  buildSizeChecks(builder, op->getLoc(), edge, op->getOperands());
  if (auto call = dyn_cast<func::CallOp>(op);
      call && name && edge.target->type == call.getCalleeType()) {
    if (call.getCalleeAttr().getAttr() != name)
      call.setCalleeAttr(FlatSymbolRefAttr::get(name));
    if (edge.target->hardware && edge.target->hardware != edge.caller)
      call.setNoInline(true);
    return;
  }
  if (edge.target) {
    // What was said about a plain op need not hold for a call.
    ArrayRef<NamedAttribute> attrs;
    if (kind == Site::Kind::Call && name &&
        !(edge.choice.match && edge.choice.match->isOnBuffers))
      attrs = op->getAttrs();
    else if (kind == Site::Kind::Dispatch)
      attrs = op->getRawDictionaryAttrs().getValue();
    return builder.replaceOp(op, buildCall(builder, op->getLoc(), edge.caller,
                                           edge, names, op->getOperands(),
                                           op->getResultTypes(), attrs));
  }

  Operation *plain = op;
  if (kind == Site::Kind::Dispatch) {
    plain = buildPlainOp(builder, op->getLoc(),
                         cast<OpNameAttr>(edge.call.callee), op->getOperands(),
                         op->getResultTypes(), edge.call.attributes);
    for (NamedAttribute attr : op->getDiscardableAttrs())
      plain->setDiscardableAttr(attr.getName(), attr.getValue());
    builder.replaceOp(op, plain);
  }
  if (needsLiteralMark(from, edge, plain))
    plain->setDiscardableAttr(KinDialect::kLiteralAttrName,
                              builder.getUnitAttr());
}

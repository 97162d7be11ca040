//===- RewriteSite.cpp - Rewrites a site as its edge says -----------------===//

#include "Dispatch/Instantiate.h"

#include "Dispatch/PlainOp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace mlir::kin;

static bool crossesHardware(const Instance &from, const Instance &target) {
  return target.hardware && target.hardware != from.hardware;
}

/// A device's space is dropped last and added first, next to the call.
static Value castArray(OpBuilder &builder, Location loc, Value value,
                       Type type) {
  if (isa<TensorType>(type))
    return tensor::CastOp::create(builder, loc, type, value);
  auto from = cast<BaseMemRefType>(value.getType());
  auto to = cast<BaseMemRefType>(type);
  DeviceAttr device = getDevice(to);
  if (device && !getDevice(from))
    value = memref::MemorySpaceCastOp::create(builder, loc,
                                              withDevice(from, device), value);
  else
    device = getDevice(from);
  if (Type shaped = device ? withDevice(to, device) : to;
      shaped != value.getType())
    value = memref::CastOp::create(builder, loc, shaped, value);
  if (value.getType() != type)
    value = memref::MemorySpaceCastOp::create(builder, loc, type, value);
  return value;
}

static SmallVector<Value> castAll(OpBuilder &builder, Location loc,
                                  ValueRange values, TypeRange types) {
  SmallVector<Value> cast(values);
  for (auto [value, type] : llvm::zip_equal(cast, types))
    if (value.getType() != type)
      value = castArray(builder, loc, value, type);
  return cast;
}

SmallVector<Value> kin::buildCall(OpBuilder &builder, Location loc,
                                  const Instance &from, const Instance &target,
                                  StringAttr name, ValueRange operands,
                                  TypeRange results,
                                  ArrayRef<NamedAttribute> attrs) {
  auto call = func::CallOp::create(
      builder, loc, name, target.type.getResults(),
      castAll(builder, loc, operands, target.type.getInputs()));
  for (NamedAttribute attr : attrs)
    if (attr.getName() != call.getCalleeAttrName())
      call->setAttr(attr.getName(), attr.getValue());
  if (crossesHardware(from, target))
    call.setNoInline(true);
  return castAll(builder, loc, call.getResults(), results);
}

/// Calls an overload on memrefs for `op`, which is on tensors. The overload
/// updates a copy of each destination.
static SmallVector<Value> callOnBuffers(OpBuilder &builder,
                                        const Instance &from,
                                        const Instance &target, StringAttr name,
                                        Operation *op) {
  Location loc = op->getLoc();
  size_t numInputs = op->getNumOperands() - op->getNumResults();
  SmallVector<Value> buffers(op->getOperands());
  for (auto [number, value] : llvm::enumerate(buffers)) {
    if (!isa<TensorType>(value.getType()))
      continue;
    if (number >= numInputs)
      value = bufferization::AllocTensorOp::create(
          builder, loc, cast<RankedTensorType>(value.getType()), {}, value);
    value = bufferization::ToBufferOp::create(
        builder, loc, getBufferType(value.getType()), value,
        /*read_only=*/number < numInputs);
  }
  buildCall(builder, loc, from, target, name, buffers, {}, {});
  SmallVector<Value> results;
  for (auto [buffer, type] : llvm::zip_equal(
           ArrayRef(buffers).drop_front(numInputs), op->getResultTypes()))
    results.push_back(bufferization::ToTensorOp::create(
        builder, loc, type, buffer, /*restrict=*/true, /*writable=*/true));
  return results;
}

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

void kin::rewriteSite(const Instance &from, const Edge &edge, Operation *op,
                      StringAttr name) {
  Site::Kind kind = edge.site->kind;
  if (kind == Site::Kind::Constant)
    return rewriteConstant(cast<ConstantOp>(op));
  if (edge.needsNoSearch)
    return;
  if (kind == Site::Kind::Reference)
    return rewriteReference(op, edge.site->callee, name);

  IRRewriter builder(op);
  op->removeDiscardableAttr(KinDialect::kMovesAttrName);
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

  if (auto call = dyn_cast<func::CallOp>(op);
      call && edge.target->type == call.getCalleeType()) {
    if (call.getCalleeAttr().getAttr() != name)
      call.setCalleeAttr(FlatSymbolRefAttr::get(name));
    if (crossesHardware(from, *edge.target))
      call.setNoInline(true);
    return;
  }
  if (edge.choice.match && edge.choice.match->isOnBuffers)
    return builder.replaceOp(
        op, callOnBuffers(builder, from, *edge.target, name, op));
  if (edge.target) {
    // What was said about a plain op need not hold for a call.
    ArrayRef<NamedAttribute> attrs;
    if (kind == Site::Kind::Call)
      attrs = op->getAttrs();
    else if (kind == Site::Kind::Dispatch)
      attrs = op->getRawDictionaryAttrs().getValue();
    return builder.replaceOp(
        op, buildCall(builder, op->getLoc(), from, *edge.target, name,
                      op->getOperands(), op->getResultTypes(), attrs));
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

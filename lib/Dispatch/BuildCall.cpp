//===- BuildCall.cpp - Writes the call of an instance ---------------------===//

#include "Dispatch/Instantiate.h"

#include "Dispatch/Naming.h"
#include "Dispatch/PlainOp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::kin;

using Values = SmallVector<Value>;

/// A device's space is dropped last and added first, next to the call.
Value kin::castArray(OpBuilder &builder, Location loc, Value value, Type type) {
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

static Value getSize(OpBuilder &builder, Location loc, ValueRange operands,
                     ArgumentSize size) {
  return linalg::createOrFoldDimOp(builder, loc, operands[size.argument],
                                   size.dim);
}

void kin::buildSizeChecks(OpBuilder &builder, Location loc, const Edge &edge,
                          ValueRange operands) {
  const Match *match = edge.choice.match;
  if (!match || !match->sizes)
    return;
  auto getStatic = [&](ArgumentSize size) {
    return cast<ShapedType>(operands[size.argument].getType())
        .getDimSize(size.dim);
  };
  auto name = dyn_cast<OpNameAttr>(edge.call.callee);
  for (auto [first, other] : match->sizes->equal) {
    if (getStatic(first) == getStatic(other) &&
        ShapedType::isStatic(getStatic(first)))
      continue;
    Values sizes = {getSize(builder, loc, operands, other),
                    getSize(builder, loc, operands, first)};
    Value agree = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                                        sizes[0], sizes[1]);
    CheckOp::create(builder, loc, ErrorCode::Shape, agree,
                    formatShapeMismatch(name ? name.getName().str()
                                             : describeCallee(edge.call.callee),
                                        other),
                    sizes);
  }
}

namespace {
struct CallBuilder {
  Values build(const Edge &edge, ValueRange operands, TypeRange results);
  Values call(const Instance &target, ValueRange operands, TypeRange results);
  Values getBuffers(const Match &match, ValueRange operands, size_t numWritten);
  Values callOnBuffers(const Match &match, const Instance &target,
                       ValueRange operands, TypeRange results);
  Values testGuard(const Instance &guarded, ValueRange operands,
                   TypeRange results);

  OpBuilder &builder;
  Location loc;
  const HardwareNode *caller;
  const InstanceNames &names;
  ArrayRef<NamedAttribute> attrs;
};
} // namespace

Values CallBuilder::call(const Instance &target, ValueRange operands,
                         TypeRange results) {
  auto call = func::CallOp::create(
      builder, loc, names.at(&target), target.type.getResults(),
      castAll(builder, loc, operands, target.type.getInputs()));
  for (NamedAttribute attr : attrs)
    if (attr.getName() != call.getCalleeAttrName())
      call->setAttr(attr.getName(), attr.getValue());
  if (target.hardware && target.hardware != caller)
    call.setNoInline(true);
  return castAll(builder, loc, call.getResults(), results);
}

/// What an overload on memrefs takes for a call on tensors. The last
/// `numWritten` are new: copies of a linalg op's destinations, or room for a
/// pattern's results.
Values CallBuilder::getBuffers(const Match &match, ValueRange operands,
                               size_t numWritten) {
  ArrayRef<Type> types = match.offered.getInputs();
  Values buffers(operands);
  for (auto [result, type] :
       llvm::enumerate(types.drop_front(operands.size()))) {
    auto array = cast<MemRefType>(type);
    Values sizes;
    for (auto [dim, source] : llvm::enumerate(match.sizes->results[result]))
      if (array.isDynamicDim(dim))
        sizes.push_back(getSize(builder, loc, operands, *source));
    buffers.push_back(bufferization::AllocTensorOp::create(
        builder, loc,
        RankedTensorType::get(array.getShape(), array.getElementType()),
        sizes));
  }
  for (auto [number, value] : llvm::enumerate(buffers)) {
    auto type = dyn_cast<TensorType>(value.getType());
    if (!type)
      continue;
    bool isWritten = number + numWritten >= types.size();
    if (isWritten && number < operands.size())
      value = bufferization::AllocTensorOp::create(
          builder, loc, cast<RankedTensorType>(type), {}, value);
    value = bufferization::ToBufferOp::create(builder, loc, getBufferType(type),
                                              value, /*read_only=*/!isWritten);
  }
  return buffers;
}

Values CallBuilder::callOnBuffers(const Match &match, const Instance &target,
                                  ValueRange operands, TypeRange results) {
  Values buffers = getBuffers(match, operands, results.size()), tensors;
  call(target, buffers, {});
  for (Value buffer : ArrayRef(buffers).take_back(results.size()))
    tensors.push_back(bufferization::ToTensorOp::create(
        builder, loc, memref::getTensorTypeFromMemRefType(buffer.getType()),
        buffer, /*restrict=*/true, /*writable=*/true));
  return castAll(builder, loc, tensors, results);
}

Values CallBuilder::testGuard(const Instance &guarded, ValueRange operands,
                              TypeRange results) {
  const Edge &guard = guarded.edges[Instance::Guard],
             &winner = guarded.edges[Instance::Winner],
             &otherwise = guarded.edges[Instance::Otherwise];
  const Match &match = *winner.choice.match;
  Value holds = CallBuilder{builder, loc, caller, names, {}}
                    .call(*guard.target,
                          match.isOnBuffers
                              ? getBuffers(match, operands, /*numWritten=*/0)
                              : Values(operands),
                          builder.getI1Type())
                    .front();
  if (otherwise.choice.outcome == Outcome::NoMatch) {
    CheckOp::create(builder, loc, ErrorCode::Assertion, holds,
                    concat("no overload of ", describeCallee(guarded.callee),
                           " accepts this call: the guard ",
                           describeCallee(guard.call.callee),
                           " is false, and no candidate is left"),
                    ValueRange());
    return build(winner, operands, results);
  }
  auto buildBranch = [&](const Edge &edge) {
    return [&](OpBuilder &, Location) {
      scf::YieldOp::create(builder, loc, build(edge, operands, results));
    };
  };
  return scf::IfOp::create(builder, loc, holds, buildBranch(winner),
                           buildBranch(otherwise))
      .getResults();
}

Values CallBuilder::build(const Edge &edge, ValueRange operands,
                          TypeRange results) {
  if (!edge.target) {
    Operation *op =
        buildPlainOp(builder, loc, cast<OpNameAttr>(edge.call.callee), operands,
                     results, edge.call.attributes);
    // A later run would otherwise offer it to the same overloads.
    op->setDiscardableAttr(KinDialect::kLiteralAttrName, builder.getUnitAttr());
    return op->getResults();
  }
  if (edge.target->kind == Instance::Kind::Guarded)
    return testGuard(*edge.target, operands, results);
  if (const Match *match = edge.choice.match; match && match->isOnBuffers)
    return callOnBuffers(*match, *edge.target, operands, results);
  return call(*edge.target, operands, results);
}

SmallVector<Value> kin::buildCall(OpBuilder &builder, Location loc,
                                  const HardwareNode *caller, const Edge &edge,
                                  const InstanceNames &names,
                                  ValueRange operands, TypeRange results,
                                  ArrayRef<NamedAttribute> attrs) {
  return CallBuilder{builder, loc, caller, names, attrs}.build(edge, operands,
                                                               results);
}

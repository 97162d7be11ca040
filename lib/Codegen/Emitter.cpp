//===- Emitter.cpp - A builder for arithmetic and control flow ------------===//

#include "Codegen/Emitter.h"

#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

Value Emitter::integer(Type type, int64_t value) {
  TypedAttr attr = getIntegerAttr(
      getElementTypeOrSelf(type),
      APInt(64, value, /*isSigned=*/true).sextOrTrunc(getBitWidth(type)));
  if (auto vector = dyn_cast<VectorType>(type))
    attr = DenseElementsAttr::get(vector, Attribute(attr));
  return arith::ConstantOp::create(*this, attr);
}

Value Emitter::zero(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Value part = zero(complex.getElementType());
    return complex::CreateOp::create(*this, type, part, part);
  }
  if (TypedAttr attr = getZeroAttr(type))
    return arith::ConstantOp::create(*this, attr);
  return ub::PoisonOp::create(*this, type, ub::PoisonAttr::get(getContext()));
}

Value Emitter::any(Value flags) {
  auto type = dyn_cast<VectorType>(flags.getType());
  if (!type)
    return flags;
  if (DenseIntElementsAttr constant; matchPattern(flags, m_Constant(&constant)))
    return boolean(llvm::is_contained(constant.getValues<bool>(), true));
  if (type.getRank() != 1)
    flags = vector::ShapeCastOp::create(
        *this, VectorType::get(type.getNumElements(), getI1Type()), flags);
  return vector::ReductionOp::create(*this, vector::CombiningKind::OR, flags);
}

Value Emitter::castInteger(Value value, Type type) {
  Type from = value.getType();
  if (from == type)
    return value;
  if (getElementTypeOrSelf(from).isIndex() ||
      getElementTypeOrSelf(type).isIndex())
    return createOrFold<arith::IndexCastOp>(type, value);
  if (getBitWidth(from) < getBitWidth(type))
    return createOrFold<arith::ExtSIOp>(type, value);
  return createOrFold<arith::TruncIOp>(type, value);
}

Value Emitter::toBits(Value value) {
  Type bits = getIntegerType(getBitWidth(value.getType()));
  if (isa<FloatType>(value.getType()))
    return arith::BitcastOp::create(*this, bits, value);
  return castInteger(value, bits);
}

Value Emitter::castBits(Value value, Type type) {
  if (isa<FloatType>(value.getType()))
    value = toBits(value);
  if (!isa<FloatType>(type))
    return castInteger(value, type);
  value = castInteger(value, getIntegerType(getBitWidth(type)));
  return arith::BitcastOp::create(*this, type, value);
}

Values Emitter::sizes(Value array) {
  Values result;
  for (int64_t dim : llvm::seq(cast<ShapedType>(array.getType()).getRank()))
    result.push_back(isa<TensorType>(array.getType())
                         ? createOrFold<tensor::DimOp>(array, dim)
                         : createOrFold<memref::DimOp>(array, dim));
  return result;
}

Values Emitter::strides(Value memref) {
  auto [known, offset] =
      cast<MemRefType>(memref.getType()).getStridesAndOffset();
  Values result(known.size());
  if (llvm::any_of(known, ShapedType::isDynamic))
    result =
        memref::ExtractStridedMetadataOp::create(*this, memref).getStrides();
  for (auto [value, stride] : llvm::zip_equal(result, known))
    if (ShapedType::isStatic(stride))
      value = index(stride);
  return result;
}

Value Emitter::product(ValueRange factors) {
  Value result = index(1);
  for (Value factor : factors)
    result = mul(factor, result);
  return result;
}

Value Emitter::linearize(ValueRange position, ValueRange shape) {
  if (position.empty())
    return index(0);
  Value number = position.front();
  for (auto [next, size] : llvm::drop_begin(llvm::zip_equal(position, shape)))
    number = add(mul(number, size), next);
  return number;
}

Values Emitter::delinearize(Value number, ValueRange shape) {
  Values position(shape.size(), number);
  for (size_t dim = shape.size(); dim-- > 1;) {
    position[dim - 1] = div(position[dim], shape[dim]);
    position[dim] = sub(position[dim], mul(position[dim - 1], shape[dim]));
  }
  return position;
}

void Emitter::ifThen(Value condition, function_ref<void()> body) {
  if (matchPattern(condition, m_Zero()))
    return;
  auto branch = scf::IfOp::create(*this, condition, /*withElseRegion=*/false);
  InsertionGuard guard(*this);
  setInsertionPoint(branch.thenYield());
  body();
}

Values Emitter::ifElse(Value condition, function_ref<Values()> thenBody,
                       function_ref<Values()> elseBody) {
  if (APInt constant; matchPattern(condition, m_ConstantInt(&constant)))
    return constant.isZero() ? elseBody() : thenBody();
  // The bodies must see the function around them before their types are known.
  auto draft = scf::IfOp::create(*this, TypeRange(), condition);
  Values yielded;
  for (auto [region, body] : {std::pair(&draft.getThenRegion(), thenBody),
                              std::pair(&draft.getElseRegion(), elseBody)}) {
    InsertionGuard guard(*this);
    createBlock(region);
    yielded = body();
    scf::YieldOp::create(*this, yielded);
  }
  if (yielded.empty())
    return {};
  auto branch =
      scf::IfOp::create(*this, ValueRange(yielded).getTypes(), condition);
  branch.getThenRegion().takeBody(draft.getThenRegion());
  branch.getElseRegion().takeBody(draft.getElseRegion());
  if (Listener *listener = getListener())
    RewriterBase::ForwardingListener(listener).notifyOperationErased(draft);
  draft.erase();
  return branch.getResults();
}

void Emitter::forLoop(Value begin, Value end, Value step,
                      function_ref<void(Value)> body) {
  forLoop(begin, end, step, {}, [&](Value i, ValueRange) {
    body(i);
    return Values();
  });
}

Values Emitter::forLoop(Value begin, Value end, Value step, ValueRange initial,
                        function_ref<Values(Value, ValueRange)> body) {
  // The loop is inserted first, so that `body` can see the function around it.
  auto loop =
      scf::ForOp::create(*this, begin, end, step, initial,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(*this,
                       body(loop.getInductionVar(), loop.getRegionIterArgs()));
  return loop.getResults();
}

void Emitter::loopNest(ValueRange shape, function_ref<void(ValueRange)> body) {
  loopNest(shape, {}, [&](ValueRange position, ValueRange) {
    body(position);
    return Values();
  });
}

Values Emitter::loopNest(ValueRange shape, ValueRange initial,
                         function_ref<Values(ValueRange, ValueRange)> body) {
  Values zeros(shape.size(), index(0)), ones(shape.size(), index(1));
  return scf::buildLoopNest(
             *this, getLoc(), zeros, shape, ones, initial,
             [&](OpBuilder &, Location, ValueRange position,
                 ValueRange carried) { return body(position, carried); })
      .results;
}

Values Emitter::cloneBlock(Block &block, ValueRange arguments,
                           IRMapping &mapping) {
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    clone(op, mapping);
  return lookupAll(mapping, block.getTerminator()->getOperands());
}

Values kin::lookupAll(const IRMapping &mapping, ValueRange values) {
  return llvm::map_to_vector(
      values, [&](Value value) { return mapping.lookupOrDefault(value); });
}

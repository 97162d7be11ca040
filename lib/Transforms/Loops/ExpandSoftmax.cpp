//===- ExpandSoftmax.cpp - linalg.softmax as simpler ops ------------------===//
//
// With the largest element of a row taken off, no power overflows.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Expansions.h"

#include "Codegen/Checks.h"
#include "Codegen/Pointers.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::kin;

static Value getLowest(Emitter &b, FloatType type) {
  return arith::ConstantFloatOp::create(
      b, type,
      APFloat::getLargest(type.getFloatSemantics(), /*Negative=*/true));
}

/// Returns the shape; nothing if the op has types that cannot be lowered.
static std::optional<Values> checkOperands(Emitter &b, linalg::SoftmaxOp op) {
  Type element = getElementTypeOrSelf(op.getInput());
  if ((!op.hasPureBufferSemantics() && !op.hasPureTensorSemantics()) ||
      !isa<FloatType>(element) ||
      getElementTypeOrSelf(op.getOutput()) != element)
    return std::nullopt;
  Values shape = b.sizes(op.getInput());
  for (auto [size, outputSize] :
       llvm::zip_equal(shape, b.sizes(op.getOutput())))
    emitCheck(b, ErrorCode::Shape, b.equal(size, outputSize),
              "shape mismatch in linalg.softmax: the input has size {0} where "
              "the output has {1}",
              {size, outputSize});
  return shape;
}

/// Normalizes the row at `position`, whose entry `axis` is ignored.
static void emitSoftmaxRow(Emitter &b, linalg::SoftmaxOp op, Values position,
                           Value length) {
  auto type = cast<FloatType>(getElementTypeOrSelf(op.getInput()));
  auto forEach = [&](Value initial, function_ref<Value(Value)> body) {
    return b
        .forLoop(b.index(0), length, b.index(1), initial,
                 [&](Value i, ValueRange carried) {
                   position[op.getDimension()] = i;
                   return Values{body(carried.front())};
                 })
        .front();
  };
  auto load = [&](Value array) {
    return memref::LoadOp::create(b, array, position);
  };
  auto store = [&](Value value) {
    memref::StoreOp::create(b, value, op.getOutput(), position);
  };

  Value largest = forEach(getLowest(b, type), [&](Value soFar) {
    return arith::MaxNumFOp::create(b, soFar, load(op.getInput()));
  });
  Value sum = forEach(b.zero(type), [&](Value soFar) {
    Value power = math::ExpOp::create(
        b, arith::SubFOp::create(b, load(op.getInput()), largest));
    store(power);
    return arith::AddFOp::create(b, soFar, power);
  });
  forEach(sum, [&](Value divisor) {
    store(arith::DivFOp::create(b, load(op.getOutput()), divisor));
    return divisor;
  });
}

void kin::expandSoftmax(linalg::SoftmaxOp op) {
  Emitter b(op);
  std::optional<Values> shape = checkOperands(b, op);
  if (!shape)
    return;
  Value length = std::exchange((*shape)[op.getDimension()], b.index(1));
  b.loopNest(*shape, [&](ValueRange position) {
    emitSoftmaxRow(b, op, position, length);
  });
  op.erase();
}

void kin::decomposeSoftmax(linalg::SoftmaxOp op) {
  Emitter b(op);
  std::optional<Values> shape = checkOperands(b, op);
  if (!shape)
    return;
  auto type = cast<FloatType>(getElementTypeOrSelf(op.getInput()));
  bool onTensors = op.hasPureTensorSemantics();
  auto axis = static_cast<int64_t>(op.getDimension());
  AffineMap whole = b.getMultiDimIdentityMap(shape->size());
  Values rowShape = *shape;
  rowShape.erase(rowShape.begin() + axis);

  auto written = [&](Operation *generic) {
    generic->setAttr(KinDialect::kCheckedAttrName, b.getUnitAttr());
    return onTensors ? generic->getResult(0) : generic->getOperands().back();
  };
  auto apply = [&](Values operands, function_ref<Value(ValueRange)> body) {
    auto maps = llvm::map_to_vector(operands, [&](Value array) {
      return cast<ShapedType>(array.getType()).getRank() == whole.getNumDims()
                 ? whole
                 : whole.dropResult(axis);
    });
    SmallVector<utils::IteratorType> loops(shape->size(),
                                           utils::IteratorType::parallel);
    if (maps.back() != whole)
      loops[axis] = utils::IteratorType::reduction;
    Value output = operands.pop_back_val();
    return written(linalg::GenericOp::create(
        b, onTensors ? TypeRange(ValueRange(output)) : TypeRange(), operands,
        output, maps, loops, [&](OpBuilder &, Location, ValueRange elements) {
          linalg::YieldOp::create(b, body(elements));
        }));
  };
  auto fillRows = [&](Value initial) {
    Value array =
        onTensors
            ? tensor::EmptyOp::create(b, getAsOpFoldResult(rowShape), type)
            : allocateTemporary(b, type, rowShape);
    return written(linalg::FillOp::create(b, initial, array));
  };

  Value largest =
      apply({op.getInput(), fillRows(getLowest(b, type))}, [&](ValueRange x) {
        return arith::MaxNumFOp::create(b, x[1], x[0]);
      });
  Value powers =
      apply({op.getInput(), largest, op.getOutput()}, [&](ValueRange x) {
        return math::ExpOp::create(b, arith::SubFOp::create(b, x[0], x[1]));
      });
  Value sums = apply({powers, fillRows(b.zero(type))}, [&](ValueRange x) {
    return arith::AddFOp::create(b, x[1], x[0]);
  });
  Value result = apply({powers, sums, op.getOutput()}, [&](ValueRange x) {
    return arith::DivFOp::create(b, x[0], x[1]);
  });
  if (onTensors)
    op->replaceAllUsesWith(ValueRange(result));
  else
    for (Value temporary : {largest, sums})
      memref::DeallocOp::create(b, temporary);
  op.erase();
}

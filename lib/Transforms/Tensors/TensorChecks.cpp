//===- TensorChecks.cpp - Checks of the shapes of tensors -----------------===//

#include "Transforms/Tensors/Tensors.h"

#include "Codegen/Checks.h"
#include "Transforms/Loops/Expansions.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

static Values getValues(Emitter &b, ArrayRef<OpFoldResult> mixed) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), mixed);
}

/// `problem` follows "shape mismatch in" and the op's name.
static void require(Emitter &b, Operation *op, Value holds,
                    const Twine &problem, ValueRange values) {
  emitCheck(b, ErrorCode::Shape, holds,
            "shape mismatch in " + op->getName().getStringRef() + ": " +
                problem,
            values);
}

static void requireSize(Emitter &b, Operation *op, size_t dim, Value actual,
                        Value needed) {
  require(b, op, b.equal(actual, needed),
          "dimension " + Twine(dim) + " has size {0}, where {1} is needed",
          {actual, needed});
}

static void requireNotNegative(Emitter &b, Operation *op, ValueRange sizes) {
  for (Value size : sizes)
    require(b, op, b.compare(Predicate::sge, size, 0),
            "the size {0} is negative", size);
}

/// Checks that `count` elements can be given the shape `sizes`.
static void checkCount(Emitter &b, Operation *op, Value count,
                       ValueRange sizes) {
  requireNotNegative(b, op, sizes);
  Value product = b.product(sizes);
  require(b, op, b.both(b.equal(count, product), productFits(b, 1, sizes)),
          "{0} elements cannot take a shape that has {1}", {count, product});
}

static void checkReshape(Emitter &b, tensor::ReshapeOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (!type || !op.getSource().getType().hasRank())
    return;
  Values sizes;
  for (auto [dim, known] : llvm::enumerate(type.getShape())) {
    sizes.push_back(b.castInteger(
        b.createOrFold<tensor::ExtractOp>(op.getShape(), b.index(dim)),
        b.getIndexType()));
    if (ShapedType::isStatic(known))
      requireSize(b, op, dim, sizes.back(), b.index(known));
  }
  checkCount(b, op, b.product(b.sizes(op.getSource())), sizes);
}

static void checkExpansion(Emitter &b, tensor::ExpandShapeOp op) {
  Values sizes = getValues(b, op.getMixedOutputShape());
  for (auto [size, group] :
       llvm::zip(b.sizes(op.getSrc()), op.getReassociationIndices()))
    checkCount(b, op, size,
               ValueRange(sizes).slice(group.front(), group.size()));
}

static void checkCast(Emitter &b, tensor::CastOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (!type || !op.getSource().getType().hasRank())
    return;
  for (auto [dim, size] : llvm::enumerate(b.sizes(op.getSource())))
    if (!type.isDynamicDim(dim))
      requireSize(b, op, dim, size, b.index(type.getDimSize(dim)));
}

static void checkSlice(Emitter &b, OffsetSizeAndStrideOpInterface op,
                       Value whole) {
  Values sizes = getValues(b, op.getMixedSizes());
  requireNotNegative(b, op, sizes);
  for (auto [dim, first, size, stride, limit] :
       llvm::enumerate(getValues(b, op.getMixedOffsets()), sizes,
                       getValues(b, op.getMixedStrides()), b.sizes(whole))) {
    Value last = b.add(first, b.mul(b.sub(size, b.index(1)), stride));
    Value fits = b.both(b.compare(Predicate::ult, first, limit),
                        b.compare(Predicate::ult, last, limit));
    require(b, op, b.either(b.equal(size, 0), fits),
            "the slice from {0} to {1} leaves dimension " + Twine(dim) +
                ", of size {2}",
            {first, last, limit});
  }
}

static void checkInsertion(Emitter &b, tensor::InsertSliceOp op) {
  checkSlice(b, op, op.getDest());
  Values given = b.sizes(op.getSource());
  llvm::SmallBitVector dropped = op.getDroppedDims();
  size_t next = 0;
  for (auto [dim, size] : llvm::enumerate(getValues(b, op.getMixedSizes())))
    if (!dropped[dim])
      requireSize(b, op, dim, given[next++], size);
}

static void checkConcat(Emitter &b, tensor::ConcatOp op) {
  Values needed = b.sizes(op.getInputs().front());
  for (Value input : op.getInputs().drop_front())
    for (auto [dim, size] : llvm::enumerate(b.sizes(input))) {
      if (dim == op.getDim())
        needed[dim] = b.add(needed[dim], size);
      else
        requireSize(b, op, dim, size, needed[dim]);
    }
  for (auto [dim, known] : llvm::enumerate(op.getType().getShape()))
    if (ShapedType::isStatic(known))
      requireSize(b, op, dim, needed[dim], b.index(known));
}

static void checkPad(Emitter &b, tensor::PadOp op) {
  Values low = getValues(b, op.getMixedLowPad()),
         high = getValues(b, op.getMixedHighPad());
  requireNotNegative(b, op, low);
  requireNotNegative(b, op, high);
  for (auto [dim, size] : llvm::enumerate(b.sizes(op.getSource())))
    if (!op.getType().isDynamicDim(dim))
      requireSize(b, op, dim, b.add(b.add(size, low[dim]), high[dim]),
                  b.index(op.getType().getDimSize(dim)));
}

void kin::checkTensorOp(Operation *op) {
  Emitter b(op);
  TypeSwitch<Operation *>(op)
      .Case([](linalg::LinalgOp structured) { checkShapes(structured); })
      .Case([&](tensor::CastOp cast) { checkCast(b, cast); })
      .Case([&](tensor::ConcatOp concat) { checkConcat(b, concat); })
      .Case([&](tensor::EmptyOp empty) {
        requireNotNegative(b, op, empty.getDynamicSizes());
      })
      .Case([&](tensor::ExpandShapeOp expand) { checkExpansion(b, expand); })
      .Case([&](tensor::ExtractSliceOp slice) {
        checkSlice(b, slice, slice.getSource());
      })
      .Case([&](tensor::InsertSliceOp insert) { checkInsertion(b, insert); })
      .Case([&](tensor::PadOp pad) { checkPad(b, pad); })
      .Case([&](tensor::ReshapeOp reshape) { checkReshape(b, reshape); });
}

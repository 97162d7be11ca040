//===- ViewChecks.cpp - Checks of views, made on request ------------------===//
//
// An access is checked against its own memref, so a view must not claim more
// than its source has. A view with no elements may lie anywhere.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Checks/BoundsChecks.h"

#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

static Values getValues(Emitter &b, ArrayRef<OpFoldResult> mixed) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), mixed);
}

/// Checks that none of `sizes` is negative, and returns whether none is 0.
static Value checkSizes(Emitter &b, ValueRange sizes) {
  Value hasElements = b.boolean(true);
  for (Value size : sizes) {
    emitCheck(b, ErrorCode::Shape, b.compare(Predicate::sge, size, 0),
              "a view cannot have the negative size {0}", size);
    hasElements = b.both(b.compare(Predicate::ne, size, 0), hasElements);
  }
  return hasElements;
}

/// Checks that the sum of the products of `terms` cannot wrap around, and so
/// pass for a small number. The sum is estimated in f32, since every device has
/// that, and few have integers of more than 64 bits.
static void checkNoOverflow(Emitter &b, ArrayRef<Values> terms) {
  auto getConstant = [&](float value) -> Value {
    return arith::ConstantOp::create(b, b.getF32FloatAttr(value));
  };
  Value limit = getConstant(0x1p62F), sum = getConstant(0);
  for (const Values &factors : terms) {
    Value product = getConstant(1);
    for (Value factor : factors) {
      Value size = b.toI64(b.abs(factor));
      product = b.createOrFold<arith::MulFOp>(
          product, b.createOrFold<arith::UIToFPOp>(b.getF32Type(), size));
    }
    sum = b.createOrFold<arith::AddFOp>(sum, product);
  }
  // A NaN is infinity times 0, which stands for a product of 0.
  emitCheck(
      b, ErrorCode::OutOfBounds,
      b.createOrFold<arith::CmpFOp>(arith::CmpFPredicate::ULT, sum, limit),
      "the extent of this view overflows");
}

/// The steps from the first element of a dimension to its last.
static Value countSteps(Emitter &b, Value size) {
  return b.max(b.sub(size, b.index(1)), b.index(0));
}

static void checkSubView(Emitter &b, memref::SubViewOp op) {
  Values offsets = getValues(b, op.getMixedOffsets());
  Values sizes = getValues(b, op.getMixedSizes());
  Values strides = getValues(b, op.getMixedStrides());
  for (int64_t dim : llvm::seq(op.getSourceType().getRank())) {
    Value isAccessed = checkSizes(b, sizes[dim]);
    Value steps = countSteps(b, sizes[dim]);
    if (!matchPattern(strides[dim], m_One()))
      checkNoOverflow(b, Values{steps, strides[dim]});
    Value last = b.add(offsets[dim], b.mul(steps, strides[dim]));
    for (Value index : {offsets[dim], last})
      checkIndex(b, op.getSource(), dim, index, isAccessed);
  }
}

//===----------------------------------------------------------------------===//
// New shapes
//===----------------------------------------------------------------------===//

static void checkSameCount(Emitter &b, Value count, Value sourceCount) {
  emitCheck(b, ErrorCode::Shape, b.equal(count, sourceCount),
            "cannot view {1} elements with a shape that has {0}",
            {count, sourceCount});
}

/// The product of `sizes`, which are checked.
static Value countElements(Emitter &b, const Values &sizes) {
  checkSizes(b, sizes);
  checkNoOverflow(b, sizes);
  return b.product(sizes);
}

static void checkExpandShape(Emitter &b, memref::ExpandShapeOp op) {
  Values sizes = getValues(
      b, getMixedValues(op.getStaticOutputShape(), op.getOutputShape(), b));
  Values sourceSizes = b.sizes(op.getSrc());
  for (auto [sourceSize, group] :
       llvm::zip_equal(sourceSizes, op.getReassociationIndices())) {
    Values parts =
        llvm::map_to_vector(group, [&](int64_t dim) { return sizes[dim]; });
    checkSameCount(b, countElements(b, parts), sourceSize);
  }
}

static void checkCollapseShape(Emitter &b, memref::CollapseShapeOp op) {
  if (op.getSrcType().getLayout().isIdentity() || !op.getSrcType().isStrided())
    return;
  Values sizes = b.sizes(op.getSrc()), strides = b.strides(op.getSrc());
  Value hasElements = b.compare(Predicate::ne, b.product(sizes), 0);
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    // The stride of a dimension that is never stepped along means nothing.
    Value hasInner = b.boolean(false), wanted = b.index(0);
    for (int64_t dim : llvm::reverse(group)) {
      Value isStepped =
          b.both(b.compare(Predicate::sgt, sizes[dim], 1), hasElements);
      emitCheck(b, ErrorCode::Shape,
                b.either(b.negate(b.both(isStepped, hasInner)),
                         b.equal(strides[dim], wanted)),
                "cannot collapse dimension " + Twine(dim) +
                    ", whose stride is {0} and not {1}",
                {strides[dim], wanted});
      wanted = b.select(isStepped, b.mul(strides[dim], sizes[dim]), wanted);
      hasInner = b.either(isStepped, hasInner);
    }
  }
}

/// The elements of an array that may be unranked.
static Value countElements(Emitter &b, Value array) {
  if (isa<MemRefType>(array.getType()))
    return countElements(b, b.sizes(array));
  Value one = b.index(1);
  return b.forLoop(b.index(0), memref::RankOp::create(b, array), one, one,
                   [&](Value dim, ValueRange count) {
                     Value size = memref::DimOp::create(b, array, dim);
                     return Values{countElements(b, Values{count[0], size})};
                   })[0];
}

static void checkReshape(Emitter &b, memref::ReshapeOp op) {
  b.setInsertionPointAfter(op);
  Value count = countElements(b, op.getResult());
  checkSameCount(b, count, countElements(b, op.getSource()));
}

//===----------------------------------------------------------------------===//
// New layouts
//===----------------------------------------------------------------------===//

static std::optional<int64_t> getBytes(Value array) {
  return getElementBytes(getElementTypeOrSelf(array));
}

namespace {
/// The bytes from `begin` up to `end`, counted from a memref's base pointer.
struct ByteRange {
  Value begin, end;
};
} // namespace

static ByteRange getByteRange(Emitter &b, Value offset, ValueRange sizes,
                              ValueRange strides, int64_t bytes) {
  Value zero = b.index(0), low = offset, high = b.add(offset, b.index(1));
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    Value extent = b.mul(countSteps(b, size), stride);
    low = b.add(low, b.min(extent, zero));
    high = b.add(high, b.max(extent, zero));
  }
  return {b.mul(low, b.index(bytes)), b.mul(high, b.index(bytes))};
}

static void checkWithin(Emitter &b, ByteRange view, ByteRange source,
                        Value hasElements) {
  Value isWithin = b.both(b.compare(Predicate::sge, view.begin, source.begin),
                          b.compare(Predicate::sle, view.end, source.end));
  emitCheck(b, ErrorCode::OutOfBounds,
            b.either(b.negate(hasElements), isWithin),
            "a view of the bytes from {0} to {1} is out of bounds for an array "
            "of those from {2} to {3}",
            {view.begin, view.end, source.begin, source.end});
}

/// Whether `view` only lends its base pointer to views that are checked
/// themselves.
static bool isOnlyAddress(Operation *view) {
  return !view->use_empty() &&
         llvm::all_of(view->getUsers(), [](Operation *user) {
           return isa<memref::ReinterpretCastOp>(user) ||
                  (isa<memref::ViewOp>(user) && isOnlyAddress(user));
         });
}

static void checkView(Emitter &b, memref::ViewOp op) {
  std::optional<int64_t> bytes = getBytes(op);
  if (!bytes || isOnlyAddress(op))
    return;
  Values factors =
      getValues(b, getMixedValues(op.getType().getShape(), op.getSizes(), b));
  Value hasElements = checkSizes(b, factors), shift = op.getByteShift();
  factors.push_back(b.index(*bytes));
  checkNoOverflow(b, {factors, Values{shift}});
  checkWithin(b, {shift, b.add(shift, b.product(factors))},
              {b.index(0), b.sizes(op.getSource())[0]}, hasElements);
}

/// The memory that views of `array` may reach: that of the array which it comes
/// from, as far back as its function shows. Nothing if that may be a bare
/// pointer.
static std::optional<ByteRange> getReachableBytes(Emitter &b, Value array) {
  Value shift = b.index(0);
  while (
      isa_and_present<memref::AssumeAlignmentOp, memref::CastOp,
                      memref::CollapseShapeOp, memref::ExpandShapeOp,
                      memref::ExtractStridedMetadataOp,
                      memref::MemorySpaceCastOp, memref::ReinterpretCastOp,
                      memref::ReshapeOp, memref::SubViewOp, memref::TransposeOp,
                      memref::ViewOp>(array.getDefiningOp())) {
    if (auto view = array.getDefiningOp<memref::ViewOp>())
      shift = b.add(shift, view.getByteShift());
    array = array.getDefiningOp()->getOperand(0);
  }
  auto type = dyn_cast<MemRefType>(array.getType());
  std::optional<int64_t> bytes = getBytes(array);
  bool isAllocation =
      isa_and_present<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
                      GroupMemoryOp>(array.getDefiningOp());
  if (!type || !type.isStrided() || !bytes ||
      (type.getRank() == 0 && !isAllocation))
    return std::nullopt;

  Value zero = b.index(0), offset = zero;
  if (type.getStridesAndOffset().second != 0)
    offset = memref::ExtractStridedMetadataOp::create(b, array).getOffset();
  Values sizes = b.sizes(array);
  ByteRange span = getByteRange(b, offset, sizes, b.strides(array), *bytes);
  // What lies between the base pointer and the elements is allocated too.
  Value begin = b.min(span.begin, zero);
  Value end = b.select(b.equal(b.product(sizes), 0), begin, span.end);
  return ByteRange{b.sub(begin, shift), b.sub(end, shift)};
}

static void checkReinterpretCast(Emitter &b, memref::ReinterpretCastOp op) {
  std::optional<int64_t> bytes = getBytes(op);
  if (!bytes || isOnlyAddress(op))
    return;
  Values sizes = getValues(b, op.getMixedSizes());
  Value hasElements = checkSizes(b, sizes);
  std::optional<ByteRange> reach = getReachableBytes(b, op.getSource());
  if (!reach)
    return;
  Value offset = getValues(b, op.getMixedOffsets())[0];
  Values strides = getValues(b, op.getMixedStrides());
  SmallVector<Values> terms = {{offset, b.index(*bytes)}};
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    terms.push_back({countSteps(b, size), stride, b.index(*bytes)});
  checkNoOverflow(b, terms);
  checkWithin(b, getByteRange(b, offset, sizes, strides, *bytes), *reach,
              hasElements);
}

void kin::insertViewChecks(Operation *op) {
  Emitter b(op);
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](memref::SubViewOp view) { checkSubView(b, view); })
      .Case([&](memref::ExpandShapeOp view) { checkExpandShape(b, view); })
      .Case([&](memref::CollapseShapeOp view) { checkCollapseShape(b, view); })
      .Case([&](memref::ReshapeOp view) { checkReshape(b, view); })
      .Case([&](memref::ViewOp view) { checkView(b, view); })
      .Case([&](memref::ReinterpretCastOp view) {
        checkReinterpretCast(b, view);
      });
}

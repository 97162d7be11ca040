//===- Shapes.cpp - Sizes, and how they broadcast -------------------------===//
//
// A broadcast size is the first of some others that is not 1, so it is known by
// the set of those. Two with the same set are equal, and need no check:
//
//   t = a + b       {a, b}
//   u = t * a       {a, b}, so u has the size of t, and t is not stretched
//
//===----------------------------------------------------------------------===//

#include "Transforms/Arrays/Arrays.h"

#include "Codegen/Captures.h"
#include "Codegen/Checks.h"
#include "Codegen/Pointers.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <map>

using namespace mlir;
using namespace mlir::kin;

Value kin::getSize(Emitter &b, Value array, int64_t dim) {
  Operation *op = array.getDefiningOp();
  if (auto allocate = dyn_cast_if_present<AllocateOp>(op);
      allocate && array == allocate.getArray())
    return allocate.getSizes()[dim];
  if (auto view = dyn_cast_if_present<BroadcastOp>(op))
    return view.getSizes()[dim];
  if (auto view = dyn_cast_if_present<memref::TransposeOp>(op))
    return getSize(b, view.getIn(), view.getPermutation().getDimPosition(dim));
  if (auto view = dyn_cast_if_present<memref::CastOp>(op);
      view && isa<MemRefType>(view.getSource().getType()) &&
      cast<MemRefType>(array.getType()).isDynamicDim(dim))
    return getSize(b, view.getSource(), dim);
  return b.createOrFold<memref::DimOp>(array, dim);
}

void kin::resolveSizes(Operation *function) {
  function->walk([](memref::DimOp op) {
    auto type = dyn_cast<MemRefType>(op.getSource().getType());
    int64_t dim = op.getConstantIndex().value_or(-1);
    if (!type || dim < 0 || dim >= type.getRank() ||
        !op.getSource().getDefiningOp())
      return;
    Emitter b(op);
    op.replaceAllUsesWith(getSize(b, op.getSource(), dim));
    op.erase();
  });
}

bool kin::isAtMostOne(Value size) {
  Operation *op = size.getDefiningOp();
  if (isa_and_present<arith::IndexCastOp>(op))
    return isAtMostOne(op->getOperand(0));
  return isOneInteger(size) || (isa_and_present<arith::MinSIOp>(op) &&
                                isOneInteger(op->getOperand(1)));
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

namespace {
struct ShapeExpander {
  /// The numbers of the sizes that one was broadcast from, in rising order.
  using Sources = std::vector<unsigned>;

  Sources getSources(Value size);
  Value broadcast(Emitter &b, Value left, Value right, Value &fits);
  void expand(BroadcastShapesOp op);

  DenseMap<Value, Sources> sources;
  std::map<Sources, SmallVector<Value, 1>> known;
};
} // namespace

ShapeExpander::Sources ShapeExpander::getSources(Value size) {
  if (isOneInteger(size))
    return {};
  return sources.try_emplace(size, Sources{sources.size()}).first->second;
}

/// Adds to `fits` what must hold.
Value ShapeExpander::broadcast(Emitter &b, Value left, Value right,
                               Value &fits) {
  Sources first = getSources(left), second = getSources(right), both;
  std::ranges::set_union(first, second, std::back_inserter(both));
  if (both == first || both == second)
    return both == first ? left : right;
  // Ops are expanded in order, so one in a block around this has run.
  Operation &here = *b.getInsertionPoint();
  for (Value size : known[both])
    if (size.getParentBlock()->findAncestorOpInBlock(here))
      return size;

  Value isStretched = b.equal(left, 1);
  fits = b.both(
      b.either(b.equal(left, right), b.either(isStretched, b.equal(right, 1))),
      fits);
  // Whichever it is, a constant is the size, or else the check fails.
  for (Value size : {left, right})
    if (getConstantIntValue(size))
      return size;
  Value size = arith::SelectOp::create(b, isStretched, right, left);
  sources[size] = both;
  known[both].push_back(size);
  return size;
}

/// Such as "({0},{1})", as NumPy prints a shape.
static std::string formatShape(size_t first, size_t rank) {
  auto fields = llvm::map_range(llvm::seq(first, first + rank), [](size_t at) {
    return "{" + std::to_string(at) + "}";
  });
  return "(" + llvm::join(fields, ",") + (rank == 1 ? ",)" : ")");
}

void ShapeExpander::expand(BroadcastShapesOp op) {
  static constexpr StringLiteral kProblem =
      "operands could not be broadcast together with ";
  Emitter b(op);
  Values left = op.getLeft(), right = op.getRight();
  for (Values *shape : {&left, &right})
    shape->insert(shape->begin(), op.getNumResults() - shape->size(),
                  b.index(1));
  Value fits = b.boolean(true);
  bool showsShapes = op.getNumOperands() <= CheckOp::kMaxValues;
  for (auto [result, first, second] :
       llvm::zip_equal(op.getSizes(), left, right)) {
    result.replaceAllUsesWith(broadcast(b, first, second, fits));
    if (!showsShapes)
      emitCheck(b, ErrorCode::Shape, std::exchange(fits, b.boolean(true)),
                kProblem + "sizes {0} and {1}", {first, second});
  }
  size_t rank = op.getLeft().size();
  emitCheck(b, ErrorCode::Shape, fits,
            kProblem + "shapes " + formatShape(0, rank) + " " +
                formatShape(rank, op.getRight().size()),
            op.getOperands());
  op.erase();
}

void kin::expandShapes(Operation *function) {
  ShapeExpander expander;
  function->walk([&](BroadcastShapesOp op) { expander.expand(op); });
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

/// With no new dimension it is a slice, whose steps are 0 or 1. The passes for
/// devices follow such a view to its source.
static Value stretch(Emitter &b, BroadcastOp op) {
  SmallVector<OpFoldResult> sizes, steps;
  for (auto [dim, size] : llvm::enumerate(op.getSizes())) {
    Value own = getSize(b, op.getSource(), dim);
    bool isKept = isEqualConstantIntOrValue(own, size);
    sizes.push_back(isKept ? getAsOpFoldResult(size) : size);
    if (isKept)
      steps.push_back(b.getIndexAttr(1));
    else
      steps.push_back(b.select(b.equal(own, size), b.index(1), b.index(0)));
  }
  return memref::SubViewOp::create(
      b, op.getSource(),
      SmallVector<OpFoldResult>(sizes.size(), b.getIndexAttr(0)), sizes, steps);
}

static Value addDimensions(Emitter &b, BroadcastOp op) {
  Values strides(op.getSizes().size(), b.index(0));
  for (auto [dim, stride, size] : llvm::zip_equal(
           op.getDims(), b.strides(op.getSource()), b.sizes(op.getSource())))
    strides[dim] =
        b.select(b.equal(size, op.getSizes()[dim]), stride, b.index(0));
  auto parts = memref::ExtractStridedMetadataOp::create(b, op.getSource());
  return reinterpretAs(b, op.getType(), parts.getBaseBuffer(),
                       parts.getOffset(), op.getSizes(), strides);
}

void kin::expandBroadcast(BroadcastOp op) {
  Emitter b(op);
  if (!op->use_empty())
    op.replaceAllUsesWith(b.createOrFold<memref::CastOp>(
        op.getType(), op.getDims().size() == op.getSizes().size()
                          ? stretch(b, op)
                          : addDimensions(b, op)));
  op.erase();
}

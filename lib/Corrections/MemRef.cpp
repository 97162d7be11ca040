//===- MemRef.cpp - Corrections to the memref dialect ---------------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Atomics.h"
#include "Codegen/Emitter.h"
#include "Codegen/Pointers.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::kin;

/// Upstream tells from the strides which dimensions a subview drops. If they
/// are dynamic, it may drop one that the result keeps. Such a view keeps them
/// all, and is then collapsed.
void kin::correctSubView(memref::SubViewOp view) {
  MemRefType type = view.getType();
  if (type.getRank() == view.getSourceType().getRank())
    return;
  llvm::SmallBitVector dropped = view.getDroppedDims();
  SmallVector<int64_t> kept;
  for (auto [dim, size] : llvm::enumerate(view.getStaticSizes()))
    if (!dropped[dim])
      kept.push_back(size);
  if (kept == type.getShape())
    return;

  SmallVector<ReassociationIndices> groups(type.getRank());
  int64_t next = 0;
  for (auto [dim, size] : llvm::enumerate(view.getStaticSizes())) {
    if (next < type.getRank() && size == type.getDimSize(next))
      ++next;
    groups[std::max<int64_t>(next - 1, 0)].push_back(dim);
  }
  Emitter b(view);
  Value whole =
      memref::SubViewOp::create(b, view.getSource(), view.getMixedOffsets(),
                                view.getMixedSizes(), view.getMixedStrides());
  // The strides that the type claims were verified for the wrong dimensions.
  MemRefType anyLayout =
      MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
          b.getContext(), ShapedType::kDynamic,
          SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic)));
  Value result = memref::CollapseShapeOp::create(b, whole, groups);
  for (MemRefType step : {anyLayout, type})
    result = b.createOrFold<memref::CastOp>(step, result);
  IRRewriter(view).replaceOp(view, result);
}

/// Replaces `view` with the memory of its source in another shape.
static void reinterpret(Emitter &b, TypedValue<MemRefType> view, Value source,
                        ValueRange sizes, ValueRange strides) {
  auto metadata = memref::ExtractStridedMetadataOp::create(b, source);
  view.replaceAllUsesWith(reinterpretAs(b, view.getType(),
                                        metadata.getBaseBuffer(),
                                        metadata.getOffset(), sizes, strides));
  view.getDefiningOp()->erase();
}

/// Upstream crashes if a dimension becomes two dynamic ones.
static void lowerExpandShape(memref::ExpandShapeOp op) {
  Emitter b(op);
  Values sizes =
      getValueOrCreateConstantIndexOp(b, op.getLoc(), op.getMixedOutputShape());
  Values strides(sizes.size(), b.index(1)), outer = b.strides(op.getSrc());
  for (auto [stride, group] : llvm::zip(outer, op.getReassociationIndices()))
    for (int64_t dim : llvm::reverse(group))
      strides[dim] = std::exchange(stride, b.mul(stride, sizes[dim]));
  reinterpret(b, op.getResult(), op.getSrc(), sizes, strides);
}

/// A group has the stride of its last dimension whose size is not 1. Upstream
/// looks only at static sizes.
static void lowerCollapseShape(memref::CollapseShapeOp op) {
  Emitter b(op);
  Values innerSizes = b.sizes(op.getSrc());
  Values innerStrides = b.strides(op.getSrc()), sizes, strides;
  for (ArrayRef<int64_t> group : op.getReassociationIndices()) {
    Value size = innerSizes[group.front()];
    Value stride = innerStrides[group.front()];
    for (int64_t dim : group.drop_front()) {
      size = b.mul(size, innerSizes[dim]);
      stride = b.select(b.equal(innerSizes[dim], 1), stride, innerStrides[dim]);
    }
    sizes.push_back(size);
    strides.push_back(stride);
  }
  reinterpret(b, op.getResult(), op.getSrc(), sizes, strides);
}

void kin::expandReshape(Operation *op) {
  if (auto view = dyn_cast<memref::ExpandShapeOp>(op);
      view && view.getSrcType().isStrided())
    lowerExpandShape(view);
  else if (auto view = dyn_cast<memref::CollapseShapeOp>(op);
           view && view.getSrcType().isStrided())
    lowerCollapseShape(view);
}

void kin::selectDimension(memref::DimOp op) {
  auto type = dyn_cast<MemRefType>(op.getSource().getType());
  if (!type)
    return;
  std::optional<int64_t> known = op.getConstantIndex();
  if (known && *known >= 0 && *known < type.getRank())
    return;
  Emitter b(op);
  Value result = b.index(0);
  for (auto [dim, size] : llvm::enumerate(b.sizes(op.getSource())))
    result = b.select(b.equal(op.getIndex(), b.index(dim)), size, result);
  IRRewriter(op).replaceOp(op, result);
}

/// Whether `op` is lowered to straight code that needs no check.
static bool isPlainArithmetic(Operation &op) {
  return isa_and_present<arith::ArithDialect>(op.getDialect()) &&
         !isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::DivSIOp,
              arith::DivUIOp, arith::FloorDivSIOp, arith::RemFOp,
              arith::RemSIOp, arith::RemUIOp>(op);
}

/// The body is one block with no effects, so it can hold no branch and no
/// check. If it may need one, it moves to a loop around a compare-and-swap.
void kin::correctAtomic(memref::GenericAtomicRMWOp op) {
  Block &body = op.getRegion().front();
  if (llvm::all_of(body.without_terminator(), isPlainArithmetic))
    return;
  Emitter b(op);
  Value array = op.getMemref();
  Value first = createGenericAtomic(b, array, op.getIndices(), std::identity());
  auto loop = scf::WhileOp::create(
      b, op.getType(), first,
      [&](OpBuilder &, Location, ValueRange guess) {
        Value expected = b.toBits(guess[0]);
        Value found =
            CompareAndSwap{expected, emitAtomicUpdate(b, op, guess[0])}.create(
                b, array, op.getIndices());
        scf::ConditionOp::create(
            b, b.compare(Emitter::Predicate::ne, b.toBits(found), expected),
            found);
      },
      [&](OpBuilder &, Location, ValueRange found) {
        scf::YieldOp::create(b, found);
      });
  IRRewriter(op).replaceOp(op, loop);
}

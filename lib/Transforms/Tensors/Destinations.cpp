//===- Destinations.cpp - Where results are written -----------------------===//

#include "Transforms/Tensors/Tensors.h"

#include "Codegen/Captures.h"
#include "Dispatch/PlainOp.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::kin;

Value kin::createEmptyLike(Emitter &b, Value like) {
  auto type = cast<RankedTensorType>(like.getType());
  return tensor::EmptyOp::create(b, tensor::getMixedSizes(b, b.getLoc(), like),
                                 type.getElementType(), type.getEncoding());
}

Value kin::createSplatElement(Emitter &b, Value tensor) {
  SplatElementsAttr splat;
  if (!isa<TensorType>(tensor.getType()) ||
      !matchPattern(tensor, m_Constant(&splat)))
    return nullptr;
  Attribute number = splat.getSplatValue<Attribute>();
  return arith::ConstantOp::materialize(b, number, splat.getElementType(),
                                        b.getLoc());
}

/// Whether the op that makes `value` can write it into any destination.
static bool canComputeInPlace(Value value) {
  auto producer = value.getDefiningOp<linalg::GenericOp>();
  return producer && producer.getNumResults() == 1 &&
         producer.hasPureTensorSemantics() &&
         isOverwritten(*producer.getDpsInitOperand(0));
}

/// Whether making `value` again costs no more than a copy of it.
static bool isCheapToRepeat(Value value) {
  auto op = value.getDefiningOp<linalg::GenericOp>();
  return value.getDefiningOp<tensor::EmptyOp>() ||
         (op && op.getNumResults() == 1 && op.getNumReductionLoops() == 0 &&
          llvm::hasSingleElement(*op.getBody()) &&
          isOverwritten(*op.getDpsInitOperand(0)));
}

/// Gives `use` a destination that nothing else has, right before its op.
static void separate(OpOperand &use) {
  Emitter b(use.getOwner());
  if (Value number = createSplatElement(b, use.get()))
    return use.set(
        linalg::FillOp::create(b, number, createEmptyLike(b, use.get()))
            .getResult(0));
  if (!isCheapToRepeat(use.get()))
    return;
  Operation *original = use.get().getDefiningOp(), *copy = b.clone(*original);
  use.set(copy->getResult(0));
  if (auto op = dyn_cast<linalg::GenericOp>(copy))
    separate(*op.getDpsInitOperand(0));
}

/// Has `producer` write into a slice of `whole`, and returns the updated
/// tensor.
static Value writeInto(Emitter &b, Value whole, ArrayRef<OpFoldResult> offsets,
                       ArrayRef<OpFoldResult> sizes,
                       function_ref<Value(Value)> produce) {
  SmallVector<OpFoldResult> ones(sizes.size(), b.getIndexAttr(1));
  Value slice = tensor::ExtractSliceOp::create(b, whole, offsets, sizes, ones);
  return tensor::InsertSliceOp::create(b, produce(slice), whole, offsets, sizes,
                                       ones);
}

/// Fills the borders of a new tensor, and has the source computed between them.
/// The borders come first, or bufferization would see them as a conflict.
static void padInPlace(tensor::PadOp pad) {
  Value padding = pad.getConstantPaddingValue(), source = pad.getSource();
  if (!padding || pad.getRegion().isAncestor(padding.getParentRegion()))
    return;
  auto producer = source.getDefiningOp<linalg::GenericOp>();
  DominanceInfo dominance;
  bool isInPlace =
      canComputeInPlace(source) && producer->getBlock() == pad->getBlock() &&
      llvm::count_if(source.getUsers(), llvm::IsaPred<tensor::PadOp>) == 1 &&
      llvm::all_of(concatValues(padding, pad.getLow(), pad.getHigh()),
                   [&](Value value) {
                     return dominance.properlyDominates(value, producer);
                   });
  Emitter b(pad);
  if (isInPlace)
    b.setInsertionPoint(producer);
  auto add = [&](OpFoldResult left, OpFoldResult right) {
    return getAsOpFoldResult(
        b.add(getValueOrCreateConstantIndexOp(b, b.getLoc(), left),
              getValueOrCreateConstantIndexOp(b, b.getLoc(), right)));
  };
  SmallVector<OpFoldResult> low = pad.getMixedLowPad(),
                            high = pad.getMixedHighPad(),
                            inner = tensor::getMixedSizes(
                                b, b.getLoc(),
                                isInPlace ? producer.getDpsInits()[0] : source),
                            sizes, offsets(low.size(), b.getIndexAttr(0));
  for (size_t dim : llvm::seq(low.size()))
    sizes.push_back(add(add(low[dim], inner[dim]), high[dim]));
  Value whole = tensor::EmptyOp::create(b, sizes, padding.getType());

  for (size_t dim : llvm::seq(low.size())) {
    for (auto [offset, size] :
         {std::pair(offsets[dim], low[dim]),
          std::pair(add(low[dim], inner[dim]), high[dim])}) {
      offsets[dim] = offset;
      sizes[dim] = size;
      if (!isZeroInteger(size))
        whole = writeInto(b, whole, offsets, sizes, [&](Value border) {
          return linalg::FillOp::create(b, padding, border).getResult(0);
        });
    }
    offsets[dim] = low[dim];
    sizes[dim] = inner[dim];
  }
  whole = writeInto(b, whole, offsets, sizes, [&](Value interior) {
    if (isInPlace) {
      producer.setDpsInitOperand(0, interior);
      b.setInsertionPoint(pad);
    }
    return source;
  });
  pad.replaceAllUsesWith(b.createOrFold<tensor::CastOp>(pad.getType(), whole));
  pad.erase();
}

/// Has the op that makes the inserted tensor write it where it is to go, unless
/// the old contents may still be needed.
static void insertInPlace(tensor::InsertSliceOp insert) {
  Value source = insert.getSource();
  Operation *producer = source.getDefiningOp();
  if (!canComputeInPlace(source) || !source.hasOneUse() ||
      !insert.getDest().hasOneUse() || !isPure(producer) ||
      producer->getBlock() != insert->getBlock() ||
      !cast<linalg::GenericOp>(producer)
           .getDpsInits()[0]
           .getDefiningOp<tensor::EmptyOp>())
    return;
  Emitter b(insert);
  cast<linalg::GenericOp>(producer).setDpsInitOperand(
      0,
      tensor::ExtractSliceOp::create(
          b, insert.getSourceType(), insert.getDest(), insert.getMixedOffsets(),
          insert.getMixedSizes(), insert.getMixedStrides()));
  producer->moveBefore(insert);
}

void kin::arrangeDestinations(FunctionOpInterface function) {
  function->walk([](DestinationStyleOpInterface op) {
    for (OpOperand &init : op.getDpsInitsMutable())
      if (isa<RankedTensorType>(init.get().getType()))
        separate(init);
  });
  function->walk(insertInPlace);
  function->walk(padInPlace);
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
    else if (isa<linalg::LinalgOp>(op) && op->getNumResults() > 0)
      op->setAttr(KinDialect::kCheckedAttrName,
                  UnitAttr::get(op->getContext()));
  });
}

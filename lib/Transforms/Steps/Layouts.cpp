//===- Layouts.cpp - The order of a temporary's dimensions ----------------===//

#include "Transforms/Steps/Steps.h"

#include "Analysis/ViewSources.h"
#include "Transforms/Steps/Accumulator.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

/// The dimensions of an array, from that with the largest stride.
using Order = SmallVector<unsigned>;

/// Fewer channels would leave most lanes idle.
static constexpr int64_t kMinChannels = 8;

/// The array that `array` is a slice of, with the same rank; or else itself.
static Value getWhole(Value array) {
  auto slice = array.getDefiningOp<memref::SubViewOp>();
  return slice && slice.getDroppedDims().none() ? getWhole(slice.getSource())
                                                : array;
}

static bool takesAnyStrides(Value array) {
  return llvm::all_of(array.getUsers(), [](Operation *user) {
    if (auto slice = dyn_cast<memref::SubViewOp>(user))
      return takesAnyStrides(slice);
    return isa<LinalgOp, memref::DeallocOp, memref::DimOp, memref::LoadOp>(
        user);
  });
}

static void updateSlices(Value array) {
  for (Operation *user : array.getUsers()) {
    auto slice = dyn_cast<memref::SubViewOp>(user);
    if (!slice)
      continue;
    slice.getResult().setType(memref::SubViewOp::inferRankReducedResultType(
        slice.getType().getShape(), slice.getSourceType(),
        slice.getMixedOffsets(), slice.getMixedSizes(),
        slice.getMixedStrides()));
    updateSlices(slice);
  }
}

/// Replaces `alloc` with a transposed view of another, and returns that view.
static Value reorder(memref::AllocOp alloc, const Order &order) {
  Emitter b(alloc);
  AffineMap permutation = AffineMap::getPermutationMap(order, b.getContext());
  auto storage = memref::AllocOp::create(
      b, applyPermutationMap<OpFoldResult>(permutation, alloc.getMixedSizes()),
      alloc.getType().getElementType());
  auto view = memref::TransposeOp::create(
      b, storage, AffineMapAttr::get(inversePermutation(permutation)));
  for (Operation *op : {storage.getOperation(), view.getOperation()})
    op->setAttr(KinDialect::kTemporaryAttrName, b.getUnitAttr());
  for (OpOperand &use : llvm::make_early_inc_range(alloc->getUses()))
    use.set(isa<memref::DeallocOp>(use.getOwner()) ? Value(storage) : view);
  alloc.erase();
  updateSlices(view);
  return view;
}

/// Whether `operand` is read through a window, as an image is.
static bool hasWindow(LinalgOp op, OpOperand *operand) {
  return !op.getMatchingIndexingMap(operand).isProjectedPermutation(
      /*allowZeroInResults=*/true);
}

/// For each loop of `op`, a number that is higher the further in it should go.
using Ranks = SmallVector<unsigned>;

/// Those of a product with weights: the loops that only the weights have.
static std::optional<Ranks> rankByWeights(LinalgOp op,
                                          const Generator &generator) {
  auto factors = matchReusedProduct(op);
  if (!factors)
    return std::nullopt;
  auto [data, weights] = *factors;
  auto isWeights = [&](OpOperand *candidate, OpOperand *other) {
    return generator.isConstant(candidate->get()) ||
           (hasWindow(op, other) && !hasWindow(op, candidate));
  };
  if (!isWeights(weights, data))
    std::swap(data, weights);
  if (!isWeights(weights, data))
    return std::nullopt;
  Ranks ranks;
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges()))
    ranks.push_back(isInvariant(*data, loop) &&
                    (ShapedType::isDynamic(extent) || extent >= kMinChannels));
  return ranks;
}

/// Those of the first input whose order has been chosen.
static std::optional<Ranks> rankByInput(LinalgOp op,
                                        const DenseMap<Value, Order> &orders) {
  for (OpOperand *input : op.getDpsInputOperands()) {
    auto order = orders.find(getWhole(input->get()));
    if (order == orders.end())
      continue;
    Ranks ranks(op.getNumLoops());
    for (auto [place, dim] : llvm::enumerate(order->second))
      for (auto [loop, rank] : llvm::enumerate(ranks))
        if (op.getMatchingIndexingMap(input).getResult(dim).isFunctionOfDim(
                loop))
          rank = place;
    return ranks;
  }
  return std::nullopt;
}

void kin::chooseLayouts(ArrayRef<LinalgOp> ops, const Generator &generator) {
  DenseMap<Value, Order> orders;
  for (LinalgOp op : ops) {
    OpOperand *output = op.getDpsInitOperand(0);
    auto alloc = getWhole(output->get()).getDefiningOp<memref::AllocOp>();
    AffineMap map = op.getMatchingIndexingMap(output);
    if (!alloc || !alloc->hasAttr(KinDialect::kTemporaryAttrName) ||
        !map.isProjectedPermutation() || generator.isConstant(alloc) ||
        orders.contains(alloc) || !takesAnyStrides(alloc))
      continue;
    std::optional<Ranks> ranks = rankByWeights(op, generator);
    // Any other product has its lanes where it is, and hands that order on.
    if (!ranks)
      ranks = matchReusedProduct(op) ? Ranks(op.getNumLoops())
                                     : rankByInput(op, orders);
    if (!ranks)
      continue;
    Order order = llvm::to_vector(llvm::seq(map.getNumResults()));
    llvm::sort(order, [&](unsigned left, unsigned right) {
      return std::pair((*ranks)[map.getDimPosition(left)], left) <
             std::pair((*ranks)[map.getDimPosition(right)], right);
    });
    orders.try_emplace(llvm::is_sorted(order) ? alloc : reorder(alloc, order),
                       order);
  }
}

//===- Vector.cpp - Corrections to masks and reductions -------------------===//
//
// Upstream's lowerings of `vector.mask` fill a reduction's unused lanes with
// values that can win, forget the mask that an access already has, and misplace
// the pass-through value. So none of them runs: a mask becomes a `select`, or
// an operand of the access.
//
//===----------------------------------------------------------------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Emitter.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::kin;
using Kind = vector::CombiningKind;

/// The element that changes no reduction of this kind.
static Attribute getNeutral(Kind kind, Type type) {
  if (auto real = dyn_cast<FloatType>(type)) {
    const llvm::fltSemantics &semantics = real.getFloatSemantics();
    auto get = [&](const APFloat &x) { return FloatAttr::get(type, x); };
    if (kind == Kind::ADD)
      return get(APFloat::getZero(semantics, /*Negative=*/true));
    if (kind == Kind::MUL)
      return get(APFloat::getOne(semantics));
    if (kind == Kind::MINNUMF || kind == Kind::MAXNUMF)
      return get(APFloat::getQNaN(semantics));
    return get(APFloat::getInf(semantics, kind == Kind::MAXIMUMF));
  }
  unsigned width = getBitWidth(type);
  APInt bits(width, kind == Kind::MUL);
  if (kind == Kind::AND || kind == Kind::MINUI)
    bits = APInt::getAllOnes(width);
  else if (kind == Kind::MINSI)
    bits = APInt::getSignedMaxValue(width);
  else if (kind == Kind::MAXSI)
    bits = APInt::getSignedMinValue(width);
  return IntegerAttr::get(type, bits);
}

/// Makes the lanes of `lanes` that `mask` leaves out neutral.
static Value neutralize(Emitter &b, Kind kind, Value lanes, Value mask) {
  auto type = cast<VectorType>(lanes.getType());
  Attribute neutral = getNeutral(kind, type.getElementType());
  return b.select(
      mask, lanes,
      arith::ConstantOp::create(b, DenseElementsAttr::get(type, neutral)));
}

/// Gives `source` the shape of `like`. Its dimensions become `dims`, and it is
/// repeated along the others.
static Value spread(Emitter &b, Value source, ArrayRef<int64_t> dims,
                    VectorType like) {
  SmallVector<int64_t> order;
  for (int64_t dim : llvm::seq(like.getRank()))
    if (!llvm::is_contained(dims, dim))
      order.push_back(dim);
  llvm::append_range(order, dims);
  auto type = VectorType::get(applyPermutation(like.getShape(), order),
                              getElementTypeOrSelf(source),
                              applyPermutation(like.getScalableDims(), order));
  return vector::TransposeOp::create(
      b, vector::BroadcastOp::create(b, type, source),
      invertPermutationVector(order));
}

/// A transfer's mask has the order of the array's dimensions, and none that is
/// broadcast. This makes it a condition for a `select` of the vector.
static Value spreadMask(Emitter &b, Value mask, vector::TransferReadOp read) {
  AffineMap map = read.getPermutationMap();
  SmallVector<int64_t> dims;
  for (unsigned dim : llvm::seq(map.getNumDims()))
    if (std::optional<unsigned> position =
            map.getResultPosition(b.getAffineDimExpr(dim)))
      dims.push_back(*position);
  if (dims.empty())
    return vector::ExtractOp::create(b, mask, 0);
  return spread(b, mask, dims, read.getVectorType());
}

/// With no dimension to reduce, upstream forgets the accumulator.
static Value emitReduction(Emitter &b, Kind kind, Value source, Value start,
                           ArrayRef<int64_t> dims) {
  if (dims.empty())
    return vector::makeArithReduction(b, b.getLoc(), kind, source, start);
  return vector::MultiDimReductionOp::create(b, kind, source, start, dims);
}

static Value promote(Emitter &b, Value factor, Type element) {
  auto from = cast<VectorType>(factor.getType());
  VectorType to = from.clone(element);
  if (from == to || !isa<FloatType>(element))
    return b.castInteger(factor, to);
  return arith::ExtFOp::create(b, to, factor);
}

static LogicalResult verifyPromotion(vector::ContractionOp op) {
  Type from = op.getLhsType().getElementType();
  Type to = getElementTypeOrSelf(op.getType());
  if (from == to || (from.isIntOrFloat() && to.isIntOrFloat() &&
                     isa<FloatType>(from) == isa<FloatType>(to) &&
                     from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth()))
    return success();
  return emitError(op.getLoc(), "cannot lower a contraction of ")
         << from << " into " << to << "; convert its operands first";
}

/// Reduces a vector of all the products. Upstream's lowering only adds, does
/// not promote the factors, and leaves masks. `mask` may be null.
static Value expandContraction(Emitter &b, vector::ContractionOp op,
                               Value mask) {
  // The result's dimensions come first, in its order.
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> order;
  for (unsigned result : llvm::seq(maps.back().getNumResults()))
    order.push_back(maps.back().getDimPosition(result));
  int64_t numKept = order.size(), rank = maps.back().getNumDims();
  for (int64_t dim : llvm::seq(rank))
    if (!maps.back().isFunctionOfDim(dim))
      order.push_back(dim);
  SmallVector<int64_t> places = invertPermutationVector(order);
  auto loops = cast<VectorType>(op.getExpectedMaskType());
  auto all =
      VectorType::get(applyPermutation(loops.getShape(), order), b.getI1Type(),
                      applyPermutation(loops.getScalableDims(), order));

  Type element = getElementTypeOrSelf(op.getType());
  auto spreadFactor = [&](Value factor, AffineMap map) {
    SmallVector<int64_t> dims;
    for (unsigned result : llvm::seq(map.getNumResults()))
      dims.push_back(places[map.getDimPosition(result)]);
    return spread(b, promote(b, factor, element), dims, all);
  };
  Value left = spreadFactor(op.getLhs(), maps[0]);
  Value right = spreadFactor(op.getRhs(), maps[1]);
  Value products =
      vector::makeArithReduction(b, b.getLoc(), Kind::MUL, left, right);
  if (mask)
    products =
        neutralize(b, op.getKind(), products, spread(b, mask, places, all));
  return emitReduction(b, op.getKind(), products, op.getAcc(),
                       llvm::to_vector(llvm::seq(numKept, rank)));
}

/// Makes the indices of a gather or a scatter signless. Upstream takes unsigned
/// ones as signed.
static void correctIndices(OpOperand &indices) {
  auto type = cast<VectorType>(indices.get().getType());
  auto element = dyn_cast<IntegerType>(type.getElementType());
  if (!element || element.isSignless())
    return;
  Emitter b(indices.getOwner());
  Value bits = vector::BitCastOp::create(
      b, type.clone(b.getIntegerType(element.getWidth())), indices.get());
  if (element.isUnsigned() && element.getWidth() < 64)
    bits = arith::ExtUIOp::create(b, type.clone(b.getI64Type()), bits);
  indices.set(bits);
}

/// Corrects `op`, which has left the region of `mask`. That may be null.
static LogicalResult correctUnderMask(Operation *op, Value mask) {
  Emitter b(op);
  if (auto flat = dyn_cast<vector::ReductionOp>(op); flat && mask) {
    flat.getVectorMutable().assign(
        neutralize(b, flat.getKind(), flat.getVector(), mask));
    // The neutral element may be infinite, or NaN.
    flat.setFastmath(
        bitEnumClear(flat.getFastmath(),
                     arith::FastMathFlags::nnan | arith::FastMathFlags::ninf));
  } else if (auto multiple = dyn_cast<vector::MultiDimReductionOp>(op);
             multiple && (mask || multiple.getReductionDims().empty())) {
    Value source = multiple.getSource();
    if (mask)
      source = neutralize(b, multiple.getKind(), source, mask);
    IRRewriter(op).replaceOp(op, emitReduction(b, multiple.getKind(), source,
                                               multiple.getAcc(),
                                               multiple.getReductionDims()));
  } else if (auto contraction = dyn_cast<vector::ContractionOp>(op)) {
    if (failed(verifyPromotion(contraction)))
      return failure();
    if (mask || contraction.getKind() != Kind::ADD ||
        contraction.getLhsType().getElementType() !=
            getElementTypeOrSelf(contraction.getType()))
      IRRewriter(op).replaceOp(op, expandContraction(b, contraction, mask));
  } else if (auto gather = dyn_cast<vector::GatherOp>(op)) {
    correctIndices(gather.getIndicesMutable());
  } else if (auto scatter = dyn_cast<vector::ScatterOp>(op)) {
    correctIndices(scatter.getIndicesMutable());
  }
  return success();
}

static LogicalResult removeMask(vector::MaskOp op) {
  Emitter b(op);
  Value mask = op.getMask(), others = op.getPassthru(), used = mask;
  auto narrow = [&](Value own) { return own ? b.both(own, mask) : mask; };
  Operation *inner = op.getMaskableOp();
  if (auto read = dyn_cast_if_present<vector::TransferReadOp>(inner)) {
    read.getMaskMutable().assign(narrow(read.getMask()));
    used = others ? spreadMask(b, mask, read) : nullptr;
  } else if (auto write = dyn_cast_if_present<vector::TransferWriteOp>(inner)) {
    write.getMaskMutable().assign(narrow(write.getMask()));
  } else if (auto gather = dyn_cast_if_present<vector::GatherOp>(inner)) {
    gather.getMaskMutable().assign(narrow(gather.getMask()));
  } else if (auto outer = dyn_cast_if_present<vector::OuterProductOp>(inner)) {
    others = outer.getAcc();
  } else if (inner && !isa<vector::ReductionOp, vector::MultiDimReductionOp,
                           vector::ContractionOp>(inner)) {
    return emitError(op.getLoc(), "cannot lower a mask around '")
           << inner->getName() << "'";
  }

  if (inner) {
    inner->moveBefore(op);
    if (failed(correctUnderMask(inner, mask)))
      return failure();
  }
  Values results = op.getMaskBlock()->getTerminator()->getOperands();
  if (others && !results.empty())
    results.front() = b.select(used, results.front(), others);
  IRRewriter(op).replaceOp(op, results);
  return success();
}

LogicalResult kin::correctVectorOp(Operation *op) {
  if (auto mask = dyn_cast<vector::MaskOp>(op))
    return removeMask(mask);
  // Nothing may be inserted in a mask, whose own turn comes next.
  if (isa_and_present<vector::MaskOp>(op->getParentOp()))
    return success();
  return correctUnderMask(op, nullptr);
}

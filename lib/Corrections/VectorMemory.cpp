//===- VectorMemory.cpp - Corrections to the accesses of vectors ----------===//
//
// Most have one cause. LLVM pads each element of an array to a power of two of
// bytes, but packs the elements of a vector and pads the whole. Upstream takes
// the two layouts for the same.
//
//===----------------------------------------------------------------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Num.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"

using namespace mlir;
using namespace mlir::kin;
using formula::withElementType;

/// The integer that fills an array's element of `type`, or null if `type` does.
static IntegerType getPaddedType(Type type) {
  if (!type.isIntOrFloat())
    return {};
  unsigned bits = 8 * getElementBytes(type).value_or(0);
  return bits == type.getIntOrFloatBitWidth()
             ? IntegerType()
             : IntegerType::get(type.getContext(), bits);
}

/// Keeps the bits. A cast that is left goes when both sides are lowered.
static Value reinterpret(Emitter &b, Value value, Type element) {
  Type type = withElementType(value.getType(), element);
  if (type == value.getType())
    return value;
  if (!isa<MemRefType>(type) &&
      (isa<FloatType>(element) || isa<FloatType>(getElementTypeOrSelf(value))))
    return arith::BitcastOp::create(b, type, value);
  return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
}

/// The operand that holds elements of the array, or null if there is none.
static OpOperand *getElements(Operation *op) {
  return TypeSwitch<Operation *, OpOperand *>(op)
      .Case<vector::StoreOp, vector::MaskedStoreOp, vector::CompressStoreOp,
            vector::ScatterOp, vector::TransferWriteOp>(
          [](auto store) { return &store.getValueToStoreMutable(); })
      .Case<vector::MaskedLoadOp, vector::ExpandLoadOp, vector::GatherOp>(
          [](auto load) { return &load.getPassThruMutable(); })
      .Case(
          [](vector::TransferReadOp read) { return &read.getPaddingMutable(); })
      .Default(nullptr);
}

/// The operand of a vector's access that is the array, or null if `op` is no
/// such access.
static OpOperand *getArray(Operation *op) {
  if (getElements(op) || isa<vector::LoadOp>(op))
    for (OpOperand &operand : op->getOpOperands())
      if (isa<MemRefType>(operand.get().getType()))
        return &operand;
  return nullptr;
}

/// Makes a vector's access to an array step by the size of the array's
/// elements. LLVM packs those of a vector, such as `i1` or `i24`.
static void padVectorAccess(Operation *op) {
  OpOperand *array = getArray(op), *elements = getElements(op);
  if (!array)
    return;
  Type element = getElementTypeOrSelf(array->get());
  IntegerType padded = getPaddedType(element);
  Value lanes = op->getNumResults() == 0 ? elements->get() : op->getResult(0);
  if (!padded || getElementTypeOrSelf(lanes) != element)
    return;

  Emitter b(op);
  Type bits = b.getIntegerType(element.getIntOrFloatBitWidth());
  array->set(reinterpret(b, array->get(), padded));
  if (elements)
    elements->set(b.createOrFold<arith::ExtUIOp>(
        withElementType(elements->get().getType(), padded),
        reinterpret(b, elements->get(), bits)));
  if (op->getNumResults() == 0)
    return;

  Value loaded = op->getResult(0);
  auto uses = llvm::to_vector(llvm::make_pointer_range(loaded.getUses()));
  loaded.setType(withElementType(loaded.getType(), padded));
  b.setInsertionPointAfter(op);
  // Any byte but 0 is true.
  Value result =
      bits.isInteger(1)
          ? b.compare(Emitter::Predicate::ne, loaded, 0)
          : b.castInteger(loaded, withElementType(loaded.getType(), bits));
  result = reinterpret(b, result, element);
  for (OpOperand *use : uses)
    use->set(result);
}

/// Whether the lanes that are on go to consecutive elements.
static bool isPacked(Operation *op) {
  return isa<vector::ExpandLoadOp, vector::CompressStoreOp>(op);
}

/// Does the access of `op` one lane at a time, and returns what it loads.
template <typename OpT>
static Values accessLanes(Emitter &b, OpT op) {
  Value zero = b.index(0), one = b.index(1);
  Values position = op.getIndices();
  auto access = [&](Value lane, Value lanes) -> Value {
    if (op->getNumResults() != 0)
      return vector::InsertOp::create(
          b, memref::LoadOp::create(b, op.getBase(), position), lanes, lane);
    memref::StoreOp::create(b, vector::ExtractOp::create(b, lanes, lane),
                            op.getBase(), position);
    return lanes;
  };
  Values state = b.forLoop(
      zero, b.index(op.getVectorType().getNumElements()), one,
      Values{getElements(op)->get(), position.back()},
      [&](Value lane, ValueRange carried) {
        position.back() = carried[1];
        Value next = b.add(carried[1], one);
        return b.ifElse(
            vector::ExtractOp::create(b, op.getMask(), lane),
            [&] { return Values{access(lane, carried[0]), next}; },
            [&] {
              return Values{carried[0], isPacked(op) ? carried[1] : next};
            });
      });
  state.truncate(op->getNumResults());
  return state;
}

/// Makes a masked access to a row go lane by lane where LLVM's intrinsic cannot
/// serve, as when the row's stride is not 1.
static void scalarizeRowAccess(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp, vector::ExpandLoadOp,
            vector::CompressStoreOp>([&](auto access) {
        MemRefType array = access.getMemRefType();
        VectorType type = access.getVectorType();
        // LLVM's packed accesses take only the default address space.
        bool mayStay = !isPacked(op) || !array.getMemorySpace();
        if (!array.isStrided() || type.getRank() != 1 || type.isScalable() ||
            (mayStay && array.isLastDimUnitStride()))
          return;
        Emitter b(op);
        Value stays = mayStay ? b.equal(b.strides(access.getBase()).back(), 1)
                              : b.boolean(false);
        auto whole = [&] { return Values(b.clone(*op)->getResults()); };
        auto byLane = [&] { return accessLanes(b, access); };
        IRRewriter(op).replaceOp(op, b.ifElse(stays, whole, byLane));
      });
}

/// Puts a masked transfer of one element under an `scf.if`. Upstream cannot
/// lower its mask.
static void branchOnSingleMask(VectorTransferOpInterface op) {
  Value mask = op.getMask();
  if (!mask || !llvm::all_of(op.getPermutationMap().getResults(),
                             llvm::IsaPred<AffineConstantExpr>))
    return;
  Emitter b(op);
  auto read = dyn_cast<vector::TransferReadOp>(*op);
  (read ? read.getMaskMutable()
        : cast<vector::TransferWriteOp>(*op).getMaskMutable())
      .clear();
  auto transfer = [&] { return Values(b.clone(*op)->getResults()); };
  auto pad = [&]() -> Values {
    if (!read)
      return {};
    return {vector::BroadcastOp::create(b, read.getType(), read.getPadding())};
  };
  Value isOn = vector::ExtractOp::create(b, mask, 0);
  IRRewriter(op).replaceOp(op, b.ifElse(isOn, transfer, pad));
}

/// Moves `position` to the element that `op` transfers at `lane`, and returns
/// whether that is in the array.
static Value locateLane(Emitter &b, VectorTransferOpInterface op,
                        ArrayRef<int64_t> lane, Values &position) {
  Value isInside = b.boolean(true);
  for (auto [number, expr] :
       llvm::enumerate(op.getPermutationMap().getResults())) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    if (!dim)
      continue;
    Value &index = position[dim.getPosition()];
    index = b.add(index, b.index(lane[number]));
    Value size = b.createOrFold<memref::DimOp>(op.getBase(), dim.getPosition());
    if (!op.isDimInBounds(number))
      isInside = b.both(b.less(index, size), isInside);
  }
  return isInside;
}

/// Makes a transfer from or to an array of vectors an access to each of them.
/// Upstream lowers only that of one vector of rank 1.
static void unrollTransferOfVectors(VectorTransferOpInterface op) {
  auto element = dyn_cast<VectorType>(op.getShapedType().getElementType());
  VectorType type = op.getVectorType();
  ArrayRef<int64_t> outer = type.getShape().take_front(op.getTransferRank());
  if (!element || !isa<MemRefType>(op.getShapedType()) || type.isScalable() ||
      element.getRank() == 0 ||
      type.getElementType() != element.getElementType() ||
      type.getShape().drop_front(outer.size()) != element.getShape())
    return;
  Emitter b(op);
  auto read = dyn_cast<vector::TransferReadOp>(*op);
  Value whole = read ? b.zero(type) : op.getVector();
  SmallVector<int64_t> strides = computeStrides(outer);
  for (int64_t number : llvm::seq(ShapedType::getNumElements(outer))) {
    SmallVector<int64_t> lane = delinearize(number, strides);
    Values position = op.getIndices();
    Value isInside = locateLane(b, op, lane, position);
    if (!read) {
      b.ifThen(isInside, [&] {
        memref::StoreOp::create(b, vector::ExtractOp::create(b, whole, lane),
                                op.getBase(), position);
      });
      continue;
    }
    Values part = b.ifElse(
        isInside,
        [&] {
          return Values{memref::LoadOp::create(b, op.getBase(), position)};
        },
        [&] { return Values{read.getPadding()}; });
    whole = vector::InsertOp::create(b, part.front(), whole, lane);
  }
  if (read)
    read.replaceAllUsesWith(whole);
  op.erase();
}

/// Gives a masked write a size of 1 in each dimension that it skips. Upstream
/// does so too, but puts the mask's new dimensions in the wrong place.
static void fillSkippedDims(vector::TransferWriteOp op) {
  AffineMap map = op.getPermutationMap();
  VectorType type = op.getVectorType();
  if (!op.getMask() || type.isScalable())
    return;
  Emitter b(op);
  SmallVector<int64_t> shape(type.getShape()), maskShape;
  SmallVector<AffineExpr> dims(map.getResults());
  SmallVector<bool> inBounds = op.getInBoundsValues();
  for (unsigned number : llvm::seq(map.getNumDims())) {
    AffineExpr dim = b.getAffineDimExpr(number);
    if (std::optional<unsigned> position = map.getResultPosition(dim)) {
      maskShape.push_back(type.getDimSize(*position));
    } else if (!maskShape.empty()) {
      maskShape.push_back(1);
      shape.insert(shape.begin(), 1);
      dims.insert(dims.begin(), dim);
      inBounds.insert(inBounds.begin(), true);
    }
  }
  auto reshape = [&](Value lanes, ArrayRef<int64_t> sizes) {
    return b.createOrFold<vector::ShapeCastOp>(
        VectorType::get(sizes, getElementTypeOrSelf(lanes)), lanes);
  };
  op.getValueToStoreMutable().assign(reshape(op.getValueToStore(), shape));
  op.getMaskMutable().assign(reshape(op.getMask(), maskShape));
  op.setPermutationMap(
      AffineMap::get(map.getNumDims(), 0, dims, b.getContext()));
  op.setInBoundsAttr(b.getBoolArrayAttr(inBounds));
}

static void unrollTransfers(Operation *root) {
  root->walk(unrollTransferOfVectors);
  root->walk(branchOnSingleMask);
  root->walk(fillSkippedDims);
  RewritePatternSet permutations(root->getContext());
  vector::populateVectorTransferPermutationMapLoweringPatterns(permutations);
  rewriteGreedily(root, withFolds(std::move(permutations)));
  // Unrolled, a transfer needs no buffer, which would grow the stack in a loop.
  RewritePatternSet loops(root->getContext());
  populateVectorToSCFConversionPatterns(
      loops, VectorTransferToSCFOptions().enableFullUnroll());
  rewriteGreedily(root, withFolds(std::move(loops)));
}

void kin::expandVectorAccesses(Operation *root) {
  root->walk(scalarizeRowAccess);
  bool needsUnrolling = false;
  root->walk([&](Operation *op) {
    needsUnrolling |= isa<VectorTransferOpInterface, vector::PrintOp>(op);
    padVectorAccess(op);
  });
  if (needsUnrolling)
    unrollTransfers(root);
}

/// Whether the vectors in an array of `type` lie as their elements would.
static bool hasNoGaps(MemRefType type) {
  auto vector = cast<VectorType>(type.getElementType());
  Type element = vector.getElementType();
  if (getPaddedType(element))
    return false;
  bool isOneRow = vector.getRank() <= 1 && type.getNumElements() == 1;
  return isOneRow ||
         getElementBytes(vector).value_or(0) ==
             vector.getNumElements() * getElementBytes(element).value_or(0);
}

/// Makes a load or a store of a vector, through `cast`, a transfer. That
/// assumes neither the layout of a vector nor its alignment.
static void accessSource(Operation *user, vector::TypeCastOp cast) {
  auto type = mlir::cast<VectorType>(cast.getType().getElementType());
  Emitter b(user);
  auto extend = [&](Values indices) {
    indices.append(type.getRank(), b.index(0));
    return indices;
  };
  SmallVector<bool> inBounds(type.getRank(), true);
  if (auto load = dyn_cast<memref::LoadOp>(user)) {
    IRRewriter(load).replaceOpWithNewOp<vector::TransferReadOp>(
        load, type, cast.getMemref(), extend(load.getIndices()),
        /*padding=*/std::nullopt, inBounds);
  } else if (auto store = dyn_cast<memref::StoreOp>(user);
             store && store.getValue().getType() == type) {
    vector::TransferWriteOp::create(b, store.getValue(), cast.getMemref(),
                                    extend(store.getIndices()), inBounds);
    store.erase();
  }
}

LogicalResult kin::correctTypeCast(vector::TypeCastOp op) {
  MemRefType from = op.getMemRefType(), to = op.getResultMemRefType();
  bool makesVectors = isa<VectorType>(to.getElementType());
  if (makesVectors == isa<VectorType>(from.getElementType()))
    return success();
  if (makesVectors)
    for (Operation *user : llvm::make_early_inc_range(op->getUsers()))
      accessSource(user, op);
  if (op->use_empty() || hasNoGaps(makesVectors ? to : from))
    return success();
  return emitError(op.getLoc(), "cannot view ")
         << from << " as " << to
         << ", whose elements lie differently; use a vector transfer";
}

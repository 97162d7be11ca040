//===- BoundsChecks.cpp - Checks of accesses, made on request -------------===//

#include "Transforms/Checks/BoundsChecks.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

void kin::checkInBounds(Emitter &b, Value holds, uint64_t dim, Value index,
                        Value size) {
  emitCheck(b, ErrorCode::OutOfBounds, holds,
            "index {0} is out of bounds for dimension " + Twine(dim) +
                " of size {1}",
            {index, size});
}

void kin::checkIndex(Emitter &b, Value memref, int64_t dim, Value index,
                     Value isAccessed) {
  Value size = b.createOrFold<memref::DimOp>(memref, dim);
  Value holds = b.compare(Predicate::ult, index, size);
  if (isAccessed)
    holds = b.either(b.negate(isAccessed), holds);
  checkInBounds(b, holds, dim, index, size);
}

static void checkElement(Emitter &b, Value memref, ValueRange indices,
                         Value isAccessed = {}) {
  for (auto [dim, index] : llvm::enumerate(indices))
    checkIndex(b, memref, static_cast<int64_t>(dim), index, isAccessed);
}

/// Checks an element, or a vector that covers the last dimensions from
/// `indices` on.
static void checkAccess(Emitter &b, Value memref, ValueRange indices,
                        Type accessed) {
  checkElement(b, memref, indices);
  auto type = cast<MemRefType>(memref.getType());
  if (accessed == type.getElementType())
    return;
  int64_t dim = type.getRank();
  for (int64_t extent : llvm::reverse(cast<VectorType>(accessed).getShape()))
    if (--dim >= 0)
      checkIndex(b, memref, dim, b.add(indices[dim], b.index(extent - 1)));
}

static void checkAffine(Emitter &b, auto op, Type accessed) {
  if (auto indices = affine::expandAffineMap(b, b.getLoc(), op.getAffineMap(),
                                             op.getMapOperands()))
    checkAccess(b, op.getMemRef(), *indices, accessed);
}

//===----------------------------------------------------------------------===//
// Masks
//===----------------------------------------------------------------------===//

static Value flatten(Emitter &b, Value vector) {
  auto type = cast<VectorType>(vector.getType());
  if (type.getRank() == 1)
    return vector;
  return vector::ShapeCastOp::create(b,
                                     VectorType::get(type.getNumElements(),
                                                     type.getElementType(),
                                                     type.isScalable()),
                                     vector);
}

namespace {
/// The lanes of a masked access, in one dimension.
class MaskedAccess {
public:
  /// All the lanes of `mask` start at `indices`.
  MaskedAccess(Emitter &b, Value memref, ValueRange indices, Value mask)
      : b(b), memref(memref), positions(indices),
        shape(cast<VectorType>(mask.getType()).getShape()),
        active(flatten(b, mask)),
        type(cast<VectorType>(active.getType()).clone(b.getIndexType())) {}

  /// Moves each lane along `dim` of the memref by one of `offsets`.
  void move(int64_t dim, Value offsets) {
    positions[dim] = b.add(broadcast(positions[dim]),
                           b.castInteger(flatten(b, offsets), type));
  }

  /// Lays `maskDim` of the mask along `dim` of the memref.
  void spread(int64_t dim, int64_t maskDim) {
    Value offsets = b.div(vector::StepOp::create(b, type),
                          b.integer(type, computeStrides(shape)[maskDim]));
    if (maskDim > 0)
      offsets = b.rem(offsets, b.integer(type, shape[maskDim]));
    move(dim, offsets);
  }

  /// Drops the lanes that lie beyond the end of `dim`.
  void pad(int64_t dim) {
    Value size = b.createOrFold<memref::DimOp>(memref, dim);
    active = b.both(active, b.less(positions[dim], broadcast(size)));
  }

  void check() {
    Value isAccessed = b.any(active);
    // A negative index is the largest of all, as an unsigned number.
    for (Value &position : positions)
      if (position.getType() == type)
        position = vector::ReductionOp::create(
            b, vector::CombiningKind::MAXUI,
            b.select(active, position, b.zero(type)));
    checkElement(b, memref, positions, isAccessed);
  }

private:
  Value broadcast(Value index) {
    return vector::BroadcastOp::create(b, type, index);
  }

  Emitter &b;
  Value memref;
  /// For each dimension of the memref, an index or a vector of them.
  Values positions;
  ArrayRef<int64_t> shape;
  Value active;
  VectorType type;
};
} // namespace

/// The lanes that both `own`, the mask of `op`, and a `vector.mask` around `op`
/// let through. Null if there is neither.
static Value getMask(Emitter &b, Operation *op, Value own) {
  auto around = dyn_cast<vector::MaskOp>(op->getParentOp());
  if (!around)
    return own;
  return own ? b.both(own, around.getMask()) : around.getMask();
}

static void checkMasked(Emitter &b, Value memref, ValueRange indices,
                        Value mask) {
  MaskedAccess lanes(b, memref, indices, mask);
  int64_t dim = std::ssize(indices);
  int64_t maskDim = cast<VectorType>(mask.getType()).getRank();
  while (dim > 0 && maskDim > 0)
    lanes.spread(--dim, --maskDim);
  lanes.check();
}

static void checkGather(Emitter &b, Value memref, ValueRange indices,
                        Value mask, Value offsets) {
  if (indices.empty())
    return;
  MaskedAccess lanes(b, memref, indices, mask);
  lanes.move(std::ssize(indices) - 1, offsets);
  lanes.check();
}

/// The lanes of `mask` take consecutive elements.
static void checkCompressed(Emitter &b, Value memref, ValueRange indices,
                            Value mask) {
  if (indices.empty())
    return;
  mask = flatten(b, mask);
  Type type = cast<VectorType>(mask.getType()).clone(b.getIndexType());
  Value count = vector::ReductionOp::create(
      b, vector::CombiningKind::ADD,
      b.select(mask, b.integer(type, 1), b.zero(type)));
  Value isAccessed = b.compare(Predicate::ne, count, 0);
  checkElement(b, memref, indices, isAccessed);
  checkIndex(b, memref, std::ssize(indices) - 1,
             b.add(indices.back(), b.sub(count, b.index(1))), isAccessed);
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

/// For each dimension of the memref, that of the vector along it, if any.
static SmallVector<std::optional<unsigned>>
getVectorDims(VectorTransferOpInterface op) {
  SmallVector<std::optional<unsigned>> dims(op.getIndices().size());
  for (auto [own, expr] : llvm::enumerate(op.getPermutationMap().getResults()))
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      dims[dim.getPosition()] = own;
  return dims;
}

/// A mask's dimensions are in the order of the memref's.
static void checkMaskedTransfer(Emitter &b, VectorTransferOpInterface op,
                                Value mask) {
  MaskedAccess lanes(b, op.getBase(), op.getIndices(), mask);
  int64_t dim = 0, maskDim = 0;
  for (std::optional<unsigned> vectorDim : getVectorDims(op)) {
    if (vectorDim)
      lanes.spread(dim, maskDim++);
    if (vectorDim && !op.isDimInBounds(*vectorDim))
      lanes.pad(dim);
    ++dim;
  }
  lanes.check();
}

/// Unless it claims `in_bounds`, a transfer pads what lies beyond the end of a
/// dimension. It never pads what lies before the start.
static void checkTransfer(Emitter &b, VectorTransferOpInterface op) {
  if (Value mask = getMask(b, op, op.getMask()))
    return checkMaskedTransfer(b, op, mask);
  Value memref = op.getBase(), isAccessed = b.boolean(true);
  SmallVector<int64_t> padded;
  int64_t dim = 0;
  for (std::optional<unsigned> vectorDim : getVectorDims(op)) {
    Value first = op.getIndices()[dim];
    if (vectorDim && !op.isDimInBounds(*vectorDim)) {
      padded.push_back(dim);
      isAccessed =
          b.both(b.less(first, b.createOrFold<memref::DimOp>(memref, dim)),
                 isAccessed);
    } else {
      checkIndex(b, memref, dim, first);
      int64_t extent =
          vectorDim ? op.getVectorType().getDimSize(*vectorDim) : 1;
      if (extent > 1)
        checkIndex(b, memref, dim, b.add(first, b.index(extent - 1)));
    }
    ++dim;
  }
  for (int64_t each : padded)
    checkIndex(b, memref, each, op.getIndices()[each], isAccessed);
}

static void checkDim(Emitter &b, memref::DimOp op) {
  Value rank = b.createOrFold<memref::RankOp>(op.getSource());
  emitCheck(b, ErrorCode::OutOfBounds,
            b.compare(Predicate::ult, op.getIndex(), rank),
            "dimension {0} is out of bounds for an array of rank {1}",
            {op.getIndex(), rank});
}

void kin::insertBoundsChecks(Operation *op) {
  Emitter b(op);
  // A `vector.mask` holds one op, and nothing else.
  if (auto masking = dyn_cast<vector::MaskOp>(op))
    op = masking.getMaskableOp();
  if (!op || llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
    return;
  llvm::TypeSwitch<Operation *>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp, Atomic>([&](auto access) {
        checkElement(b, access.getMemref(), access.getIndices());
      })
      .Case([&](affine::AffineReadOpInterface load) {
        checkAffine(b, load, load.getValue().getType());
      })
      .Case([&](affine::AffineWriteOpInterface store) {
        checkAffine(b, store, store.getValueToStore().getType());
      })
      .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
        checkAccess(b, access.getBase(), access.getIndices(),
                    access.getVectorType());
      })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([&](auto access) {
        checkMasked(b, access.getBase(), access.getIndices(), access.getMask());
      })
      .Case<vector::GatherOp, vector::ScatterOp>([&](auto access) {
        checkGather(b, access.getBase(), access.getOffsets(),
                    getMask(b, op, access.getMask()), access.getIndices());
      })
      .Case<vector::ExpandLoadOp, vector::CompressStoreOp>([&](auto access) {
        checkCompressed(b, access.getBase(), access.getIndices(),
                        access.getMask());
      })
      .Case([&](VectorTransferOpInterface transfer) {
        checkTransfer(b, transfer);
      })
      .Case([&](memref::DimOp dim) { checkDim(b, dim); })
      .Default(insertViewChecks);
}

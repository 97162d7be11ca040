//===- BoundsChecks.cpp - Checks that are made on request -----------------===//

#include "Conversion/Common/Checks.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::kin;
using Predicate = arith::CmpIPredicate;

/// Checks `index`, if `isAccessed` is null or true.
static void checkIndex(Emitter &b, Value memref, int64_t dim, Value index,
                       Value isAccessed = {}) {
  Value size = b.createOrFold<memref::DimOp>(memref, dim);
  Value holds = b.compare(Predicate::ult, index, size);
  if (isAccessed)
    holds = b.either(b.negate(isAccessed), holds);
  emitCheck(b, ErrorCode::OutOfBounds, holds,
            "index {0} is out of bounds for dimension " + Twine(dim) +
                " of size {1}",
            {index, size});
}

static void checkElement(Emitter &b, Value memref, ValueRange indices) {
  for (auto [dim, index] : llvm::enumerate(indices))
    checkIndex(b, memref, static_cast<int64_t>(dim), index);
}

/// Checks a vector that covers the last dimensions from `indices` on.
static void checkVector(Emitter &b, TypedValue<MemRefType> memref,
                        ValueRange indices, VectorType type) {
  checkElement(b, memref, indices);
  if (isa<VectorType>(memref.getType().getElementType()))
    return;
  int64_t dim = memref.getType().getRank();
  for (int64_t extent : llvm::reverse(type.getShape()))
    if (--dim >= 0)
      checkIndex(b, memref, dim, b.add(indices[dim], b.index(extent - 1)));
}

/// Checks the lanes of `mask`, at `offsets` along the last dimension.
static void checkLanes(Emitter &b, Value memref, ValueRange indices, Value mask,
                       Value offsets = {}) {
  auto maskType = cast<VectorType>(mask.getType());
  if (indices.empty() || maskType.getRank() != 1)
    return;
  VectorType type = maskType.clone(b.getIndexType());
  offsets = offsets ? b.castInteger(offsets, type)
                    : vector::StepOp::create(b, type).getResult();
  Value isAccessed = b.any(mask);
  auto last = static_cast<int64_t>(indices.size()) - 1;
  for (int64_t dim : llvm::seq(last))
    checkIndex(b, memref, dim, indices[dim], isAccessed);

  // A negative index is the largest of all, as an unsigned number.
  Value positions =
      b.add(vector::BroadcastOp::create(b, type, indices.back()), offsets);
  Value worst = vector::ReductionOp::create(
      b, vector::CombiningKind::MAXUI, b.select(mask, positions, b.zero(type)));
  checkIndex(b, memref, last, worst, isAccessed);
}

/// A transfer pads what is out of bounds, except where it claims `in_bounds`.
static void checkTransfer(Emitter &b, VectorTransferOpInterface op) {
  if (!isa<MemRefType>(op.getShapedType()) || op.getMask())
    return;
  SmallVector<std::optional<int64_t>> extents(op.getIndices().size(), 1);
  for (auto [lane, expr] : llvm::enumerate(op.getPermutationMap().getResults()))
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      extents[dim.getPosition()] =
          op.isDimInBounds(lane)
              ? std::optional(op.getVectorType().getShape()[lane])
              : std::nullopt;
  for (auto [position, extent] : llvm::enumerate(extents)) {
    if (!extent)
      continue;
    auto dim = static_cast<int64_t>(position);
    Value first = op.getIndices()[dim];
    checkIndex(b, op.getBase(), dim, first);
    if (*extent > 1)
      checkIndex(b, op.getBase(), dim, b.add(first, b.index(*extent - 1)));
  }
}

static void checkSubView(Emitter &b, memref::SubViewOp op) {
  auto getValues = [&](ArrayRef<OpFoldResult> mixed) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), mixed);
  };
  Values offsets = getValues(op.getMixedOffsets());
  Values sizes = getValues(op.getMixedSizes());
  Values strides = getValues(op.getMixedStrides());
  for (int64_t dim : llvm::seq(op.getSourceType().getRank())) {
    emitCheck(b, ErrorCode::Shape, b.compare(Predicate::sge, sizes[dim], 0),
              "a view cannot have the negative size {0}", sizes[dim]);
    Value isAccessed = b.compare(Predicate::ne, sizes[dim], 0);
    Value span = b.mul(b.sub(sizes[dim], b.index(1)), strides[dim]);
    for (Value index : {offsets[dim], b.add(offsets[dim], span)})
      checkIndex(b, op.getSource(), dim, index, isAccessed);
  }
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
  llvm::TypeSwitch<Operation *>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp, Atomic>([&](auto access) {
        checkElement(b, access.getMemref(), access.getIndices());
      })
      .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
        checkVector(b, access.getBase(), access.getIndices(),
                    access.getVectorType());
      })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([&](auto access) {
        checkLanes(b, access.getBase(), access.getIndices(), access.getMask());
      })
      .Case<vector::GatherOp, vector::ScatterOp>([&](auto access) {
        checkLanes(b, access.getBase(), access.getOffsets(), access.getMask(),
                   access.getIndices());
      })
      .Case([&](VectorTransferOpInterface transfer) {
        checkTransfer(b, transfer);
      })
      .Case([&](memref::SubViewOp view) { checkSubView(b, view); })
      .Case([&](memref::DimOp dim) { checkDim(b, dim); });
}

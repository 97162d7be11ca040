//===- Blocks.cpp - Shares a plain loop among threads ---------------------===//
//
// The trips are cut into blocks whose size does not depend on the threads:
//
//   scf.for %i = 0 to %n {           scf.parallel (%block) {kin_cpu.blocks} {
//     body(%i)                 =>      scf.for %i = its trips { body(%i) }
//   }                                }
//
// Each block reduces from the identity, into a variable or a copy of an array,
// and those results are combined in order.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Parallelize/Schedule.h"

#include "Analysis/Reductions.h"
#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "Codegen/ParallelLoops.h"
#include "Codegen/TypeSizes.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;
using cpu::CPUDialect;

static constexpr int64_t kBlockCost = kMinThreadedCost / 2;
/// Each has a partial result in memory.
static constexpr int64_t kMaxBlocks = 4096;
/// The work that a block must do for each element that it has a copy of.
static constexpr int64_t kCostPerCopiedElement = 64;
static constexpr int64_t kMaxCopies = 32;
static constexpr int64_t kMaxCopiedElements = 1 << 25;

Value kin::findUnreduced(scf::ForOp loop) {
  for (auto [number, variable] : llvm::enumerate(loop.getRegionIterArgs()))
    if (!matchReduction(loop, number))
      return variable;
  return nullptr;
}

Value kin::emitIdentity(Emitter &b, ReductionKind kind, Type type) {
  return arith::ConstantOp::create(b, getIdentity(kind, type));
}

static Value combine(Emitter &b, ReductionKind kind, Value left, Value right) {
  return arith::getReductionOp(kind, b, b.getLoc(), left, right);
}

namespace {
/// An array of which each block has a copy.
struct PrivateArray {
  void allocate(Emitter &b, Value numBlocks);
  void initialize(Emitter &b, Value block) const;
  void redirect(Value block) const;
  void merge(Emitter &b, Value numBlocks) const;

  Value array;
  SmallVector<ArrayAccess, 2> accesses;
  /// Nothing for a scratch array.
  std::optional<ReductionKind> kind;
  /// Its first subscript is the block.
  Value copies{};
};
} // namespace

void PrivateArray::allocate(Emitter &b, Value numBlocks) {
  Type element = getElementTypeOrSelf(array);
  Values sizes = concatValues(numBlocks, b.sizes(array));
  // Two threads must not write to one line of the cache.
  int64_t padding = 2 * kCacheLineBytes / getElementBytes(element).value_or(1);
  if (sizes.size() == 1)
    sizes.push_back(b.index(1));
  Value row = b.max(b.product(ArrayRef(sizes).drop_front(2)), b.index(1));
  sizes[1] = b.add(sizes[1], b.ceilDiv(b.index(padding), row));
  SmallVector<int64_t> shape(sizes.size(), ShapedType::kDynamic);
  copies = memref::AllocOp::create(b, MemRefType::get(shape, element), sizes);
}

static Values inCopy(Emitter &b, Value block, ValueRange position) {
  return position.empty() ? Values{block, b.index(0)}
                          : concatValues(block, position);
}

void PrivateArray::initialize(Emitter &b, Value block) const {
  b.loopNest(b.sizes(array), [&](ValueRange position) {
    Value first = kind ? emitIdentity(b, *kind, getElementTypeOrSelf(array))
                       : memref::LoadOp::create(b, array, position);
    memref::StoreOp::create(b, first, copies, inCopy(b, block, position));
  });
}

void PrivateArray::redirect(Value block) const {
  for (const ArrayAccess &access : accesses) {
    Emitter b(access.op);
    Values operands =
        access.writes ? Values{access.op->getOperand(0)} : Values();
    access.op->setOperands(concatValues(
        operands, copies, inCopy(b, block, getAccessIndices(access.op))));
  }
}

/// A scratch array ends as the last block leaves it.
void PrivateArray::merge(Emitter &b, Value numBlocks) const {
  Value first = kind ? b.index(0) : b.sub(numBlocks, b.index(1));
  b.forLoop(first, numBlocks, b.index(1), [&](Value block) {
    b.loopNest(b.sizes(array), [&](ValueRange position) {
      Value own = memref::LoadOp::create(b, copies, inCopy(b, block, position));
      if (kind)
        own =
            combine(b, *kind, memref::LoadOp::create(b, array, position), own);
      memref::StoreOp::create(b, own, array, position);
    });
  });
  memref::DeallocOp::create(b, copies);
}

static SmallVector<PrivateArray, 1> findPrivateArrays(scf::ForOp loop) {
  SmallVector<PrivateArray, 1> found;
  if (!loop->hasAttr(CPUDialect::kPrivatizableAttrName))
    return found;
  AccessAnalysis analysis;
  for (auto &[array, accesses] : LoopAccesses(loop, analysis).arrays) {
    for (const ArrayAccess &access : accesses) {
      auto mark =
          access.op->getAttrOfType<StringAttr>(CPUDialect::kPrivateAttrName);
      if (!mark)
        continue;
      found.push_back({array, accesses, arith::symbolizeAtomicRMWKind(mark)});
      break;
    }
  }
  return found;
}

/// With copies of arrays, blocks are few. Their number is even, so that it
/// suits two threads.
static Value countCopies(Emitter &b, Value trips, Value cost,
                         ArrayRef<PrivateArray> arrays) {
  Value elements = b.index(1), most = b.index(kMaxCopiedElements);
  for (const PrivateArray &own : arrays)
    elements = b.add(b.min(b.product(b.sizes(own.array)), most), elements);
  Value needed = b.max(b.mul(elements, b.index(kCostPerCopiedElement)),
                       b.index(kBlockCost));
  Value count = b.min(b.div(trips, b.ceilDiv(needed, cost)),
                      b.min(b.div(most, elements), b.index(kMaxCopies)));
  return b.both(count, b.index(-2));
}

/// Combines each block's results into `totals`, and frees them.
static Values mergePartials(Emitter &b, Value numBlocks, ValueRange totals,
                            ValueRange partials,
                            ArrayRef<ReductionKind> kinds) {
  Values results = b.forLoop(
      b.index(0), numBlocks, b.index(1), totals,
      [&](Value block, ValueRange carried) {
        Values next;
        for (auto [total, array, kind] :
             llvm::zip_equal(carried, partials, kinds))
          next.push_back(
              combine(b, kind, total, memref::LoadOp::create(b, array, block)));
        return next;
      });
  settle(results.front().getDefiningOp(), /*staysScalar=*/true);
  for (Value array : partials)
    memref::DeallocOp::create(b, array);
  return results;
}

SmallVector<scf::ForOp, 2> kin::emitBlocks(scf::ForOp loop, Value cost,
                                           int64_t width) {
  Emitter b(loop);
  SmallVector<PrivateArray, 1> arrays = findPrivateArrays(loop);
  Value trips = countTrips(b, loop), one = b.index(1), size;
  Value numBlocks, hasTwo;
  if (arrays.empty()) {
    Value least = b.max(b.div(b.index(kBlockCost), cost),
                        b.div(trips, b.index(kMaxBlocks)));
    size = b.both(b.add(least, b.index(width)), b.index(-width));
    numBlocks = b.max(b.div(trips, size), one);
    // This spares a short loop that division.
    hasTwo = b.compare(Emitter::Predicate::sle, size, b.div(trips, b.index(2)));
  } else {
    numBlocks = b.max(countCopies(b, trips, cost, arrays), one);
    size = b.div(trips, numBlocks);
    hasTwo = b.less(one, numBlocks);
  }

  // A call of the runtime would show beside a short loop that is run often.
  SmallVector<scf::ForOp, 2> loops = {loop};
  bool isShort = !containsOp<LoopLikeOpInterface>(*loop.getBody()) &&
                 (loop->getParentOfType<LoopLikeOpInterface>() ||
                  loop.getNumResults() > 0);
  if (isShort || !arrays.empty()) {
    scf::IfOp branch = duplicateInBranch(loop, hasTwo);
    loops.push_back(cast<scf::ForOp>(branch.elseBlock()->front()));
    b.setInsertionPoint(loop);
  }

  SmallVector<ReductionKind> kinds;
  for (unsigned number : llvm::seq(loop.getNumResults()))
    kinds.push_back(*matchReduction(loop, number));
  for (PrivateArray &own : arrays)
    own.allocate(b, numBlocks);
  // The general lowering of `scf.reduce` would take longer to compile than the
  // loop.
  Values partials =
      llvm::map_to_vector(loop.getResultTypes(), [&](Type type) -> Value {
        return memref::AllocOp::create(
            b, MemRefType::get(ShapedType::kDynamic, type), numBlocks);
      });
  auto blocks = scf::ParallelOp::create(b, b.index(0), numBlocks, one);
  blocks->setAttr(CPUDialect::kBlocksAttrName, b.getUnitAttr());
  blocks->setAttr(CPUDialect::kLanesAttrName, b.getI64IntegerAttr(1));
  if (!partials.empty())
    loop.replaceAllUsesWith(
        mergePartials(b, numBlocks, loop.getInitArgs(), partials, kinds));
  for (const PrivateArray &own : arrays)
    own.merge(b, numBlocks);

  // The last block also has the remainder.
  b.setInsertionPoint(blocks.getBody()->getTerminator());
  Value block = blocks.getInductionVars().front(), next = b.add(block, one);
  for (const PrivateArray &own : arrays) {
    own.initialize(b, block);
    own.redirect(block);
  }
  Value end = b.select(b.equal(next, numBlocks), loop.getUpperBound(),
                       getCounter(b, loop, b.mul(next, size)));
  loop.setLowerBound(getCounter(b, loop, b.mul(block, size)));
  loop.setUpperBound(end);
  for (auto [initial, kind] : llvm::zip_equal(loop.getInitArgsMutable(), kinds))
    initial.set(emitIdentity(b, kind, initial.get().getType()));
  loop->moveBefore(blocks.getBody()->getTerminator());
  for (auto [result, array] : llvm::zip_equal(loop.getResults(), partials))
    memref::StoreOp::create(b, result, array, block);
  return loops;
}

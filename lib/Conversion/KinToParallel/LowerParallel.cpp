//===- LowerParallel.cpp - scf.parallel as runtime calls ------------------===//
//
// Iterations are numbered in row-major order. Threads share those numbers, and
// vector lanes run along the last dimension.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToParallel/Lowerings.h"

#include "Codegen/Callee.h"
#include "Codegen/ParallelLoops.h"
#include "Codegen/Pointers.h"
#include "Conversion/KinToParallel/BlockedReduction.h"
#include "Conversion/KinToParallel/ElementLoop.h"
#include "kin-c/Runtime.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// A reduction has about this many blocks at least, if its iterations are worth
/// it, so that threads can balance uneven ones.
static constexpr int64_t kMinBlocks = 256;

namespace {
class ParallelLowering {
public:
  ParallelLowering(const Outliner &outliner, scf::ParallelOp op);
  Values emit();

private:
  Values collectCaptured();
  ScalarBody buildBody();
  BlockReducer buildReducer(Region &reduction);
  void emitIterations(Emitter &inner, IRMapping &mapping, Chunk chunk,
                      ValueRange buffers);
  Values emitReductions(Value count);

  const Outliner &outliner;
  scf::ParallelOp op;
  Emitter b;
  /// The iterations in each dimension.
  Values trips;
  Values captured;
  ElementLoop loop;
};
} // namespace

ParallelLowering::ParallelLowering(const Outliner &outliner, scf::ParallelOp op)
    : outliner(outliner), op(op), b(op), trips(countTrips(b, op)),
      captured(collectCaptured()),
      loop(outliner, buildBody(), getConstantIntValue(trips.back())) {}

Values ParallelLowering::collectCaptured() {
  SetVector<Value> values;
  values.insert_range(getCapturedValues(op.getRegion()));
  values.insert_range(op.getLowerBound());
  values.insert_range(op.getStep());
  values.insert_range(trips);
  return Values(values.getArrayRef());
}

/// The body takes its trip in the last dimension and then in the others, where
/// the row starts in the buffers, a buffer for each reduction, and `captured`.
ScalarBody ParallelLowering::buildBody() {
  size_t rank = op.getNumLoops();
  SmallVector<Type> leading(rank + 1, b.getIndexType());
  for (Type type : op.getResultTypes())
    leading.push_back(MemRefType::get(ShapedType::kDynamic, type));

  return outliner.buildBody(
      leading, captured,
      [&](Emitter &inner, ValueRange arguments, IRMapping &mapping) {
        Values position = arguments.slice(1, rank - 1);
        position.push_back(arguments.front());
        for (auto [trip, begin, step] :
             llvm::zip_equal(position, op.getLowerBound(), op.getStep()))
          trip = inner.add(inner.mul(trip, mapping.lookup(step)),
                           mapping.lookup(begin));
        Values reduced = inner.cloneBlock(*op.getBody(), position, mapping);
        for (auto [value, buffer] :
             llvm::zip_equal(reduced, arguments.drop_front(rank + 1)))
          memref::StoreOp::create(
              inner, value, buffer,
              inner.add(arguments.front(), arguments[rank]));
        return Values();
      });
}

BlockReducer ParallelLowering::buildReducer(Region &reduction) {
  Block &block = reduction.front();
  Values used = getCapturedValues(reduction);
  ScalarBody combiner = outliner.buildBody(
      block.getArgumentTypes(), used,
      [&](Emitter &inner, ValueRange pair, IRMapping &mapping) {
        return inner.cloneBlock(block, pair, mapping);
      });
  return {outliner, combiner, used, isCommutative(reduction)};
}

/// Runs the iterations of `chunk`, a row at a time.
void ParallelLowering::emitIterations(Emitter &inner, IRMapping &mapping,
                                      Chunk chunk, ValueRange buffers) {
  Values sizes = lookupAll(mapping, trips);
  auto emitRow = [&](Values position, Value rowStart, Value begin, Value end) {
    Values arguments = std::move(position);
    arguments.push_back(inner.sub(rowStart, chunk.begin));
    for (auto [buffer, type] : llvm::zip_equal(buffers, op.getResultTypes()))
      arguments.push_back(
          viewAsMemRef(inner, buffer, type, inner.sub(chunk.end, chunk.begin)));
    llvm::append_range(arguments, lookupAll(mapping, captured));
    loop.emit(inner, begin, end, arguments, [&](Value trip) {
      // One dimension has an index of its own; several share a number.
      Value index =
          sizes.size() > 1
              ? inner.add(rowStart, trip)
              : inner.add(inner.mul(trip, mapping.lookup(op.getStep()[0])),
                          mapping.lookup(op.getLowerBound()[0]));
      if (op->hasAttr(cpu::CPUDialect::kBlocksAttrName))
        index = inner.index(KIN_NO_INDEX);
      storeField(inner, chunk.indexAddress, inner.toI64(index), 0);
    });
  };
  if (sizes.size() == 1)
    return emitRow({}, inner.index(0), chunk.begin, chunk.end);

  // The chunk is empty, and has no rows, if any dimension is.
  Value rowSize = inner.max(sizes.back(), inner.index(1));
  inner.forLoop(
      inner.div(chunk.begin, rowSize), inner.ceilDiv(chunk.end, rowSize),
      inner.index(1), [&](Value row) {
        Value rowStart = inner.mul(row, rowSize);
        Values position = inner.delinearize(row, ValueRange(sizes).drop_back());
        Value begin =
            inner.max(inner.sub(chunk.begin, rowStart), inner.index(0));
        emitRow(position, rowStart, begin,
                inner.min(inner.sub(chunk.end, rowStart), rowSize));
      });
}

Values ParallelLowering::emitReductions(Value count) {
  SmallVector<BlockReducer, 1> reducers;
  for (Region &reduction : op.getBody()->getTerminator()->getRegions())
    reducers.push_back(buildReducer(reduction));

  int64_t capacity = BlockedReduction::chooseCapacity(op.getResultTypes());
  Value width = b.index(loop.getWidth());
  Value wanted =
      b.max(b.div(count, b.index(kMinBlocks)), b.index(loop.getGrain()));
  Value blockSize =
      b.min(b.mul(b.ceilDiv(wanted, width), width), b.index(capacity));
  auto produce = [&](Emitter &inner, IRMapping &mapping, Chunk chunk,
                     ValueRange buffers) {
    emitIterations(inner, mapping, chunk, buffers);
    return Values(buffers);
  };
  return BlockedReduction{.reducers = reducers,
                          .initial = op.getInitVals(),
                          .count = count,
                          .blockSize = blockSize,
                          .capacity = capacity,
                          .grain = loop.getGrain(),
                          .captured = captured,
                          .produce = produce}
      .emit(b, outliner);
}

Values ParallelLowering::emit() {
  Value count = b.product(trips);
  if (op.getNumResults() > 0)
    return emitReductions(count);

  // The runtime counts whole vectors, so that its chunks do not split them.
  int64_t width = loop.getWidth();
  Value numVectors = b.ceilDiv(count, b.index(width));
  outliner.emitParallelFor(
      b, numVectors, b.index(loop.getGrain() / width),
      concatValues(captured, count),
      [&](Emitter &inner, IRMapping &mapping, Chunk chunk) {
        chunk.begin = inner.mul(chunk.begin, inner.index(width));
        chunk.end = inner.min(inner.mul(chunk.end, inner.index(width)),
                              mapping.lookup(count));
        emitIterations(inner, mapping, chunk, {});
      });
  return {};
}

Values kin::lowerParallel(const Outliner &outliner, scf::ParallelOp op) {
  return ParallelLowering(outliner, op).emit();
}

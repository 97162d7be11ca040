//===- BlockedReduction.cpp - Reductions on the pool ----------------------===//

#include "Conversion/KinToParallel/BlockedReduction.h"

#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// A block's buffer stays in the first-level cache.
static constexpr int64_t kBlockBytes = 16384;

int64_t BlockedReduction::chooseCapacity(TypeRange types) {
  int64_t widest = 4;
  for (Type type : types)
    widest = std::max(widest, getElementBytes(type).value_or(64));
  return std::max<int64_t>(kBlockBytes / widest, 1);
}

Values BlockedReduction::emit(Emitter &b, const Outliner &outliner) const {
  // With no elements, one empty block passes the initial values on.
  Value numBlocks = b.max(b.ceilDiv(count, blockSize), b.index(1));
  Values partials;
  for (Type type : initial.getTypes())
    partials.push_back(memref::AllocOp::create(
        b, MemRefType::get(ShapedType::kDynamic, type), numBlocks));

  Values shared = {count, blockSize};
  for (ValueRange values : {captured, initial, ValueRange(partials)})
    llvm::append_range(shared, values);
  for (const Fold &fold : folds)
    llvm::append_range(shared, fold.getCaptured());

  auto emitBlock = [&](Emitter &inner, IRMapping &mapping, Chunk chunk,
                       Value block) {
    Value size = mapping.lookup(blockSize);
    Value begin = inner.mul(block, size);
    Value length = inner.min(inner.sub(mapping.lookup(count), begin), size);
    Values buffers;
    for (Type type : initial.getTypes())
      buffers.push_back(allocateOnStack(inner, getLoweredType(type), capacity));
    Values addresses =
        produce(inner, mapping,
                {begin, inner.add(begin, length), chunk.indexAddress}, buffers);

    for (auto [fold, address, seed, partial] :
         llvm::zip_equal(folds, addresses, initial, partials)) {
      Value total =
          fold.emitCall(inner,
                        {viewAsMemRef(inner, address, seed.getType(), length),
                         length, mapping.lookup(seed), inner.equal(block, 0),
                         chunk.indexAddress, begin},
                        mapping);
      memref::StoreOp::create(inner, total, mapping.lookup(partial), block);
    }
  };
  outliner.emitParallelFor(
      b, numBlocks, b.ceilDiv(b.index(grain), blockSize), shared,
      [&](Emitter &inner, IRMapping &mapping, Chunk chunk) {
        inner.forLoop(chunk.begin, chunk.end, inner.index(1), [&](Value block) {
          emitBlock(inner, mapping, chunk, block);
        });
      });

  // A failure among the blocks' results belongs to no one element.
  Value unusedIndex = allocateOnStack(b, b.getI64Type());
  Values results;
  for (auto [fold, seed, partial] : llvm::zip_equal(folds, initial, partials)) {
    results.push_back(fold.emitCall(
        b,
        {partial, numBlocks, seed, b.boolean(false), unusedIndex, b.index(0)},
        IRMapping()));
    memref::DeallocOp::create(b, partial);
  }
  return results;
}

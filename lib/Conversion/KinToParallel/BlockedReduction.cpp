//===- BlockedReduction.cpp - Reductions on the pool ----------------------===//

#include "Conversion/KinToParallel/BlockedReduction.h"

#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Vectorize/Reductions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// A block's buffer stays in the first-level cache.
static constexpr int64_t kBlockBytes = 16384;

BlockReducer::BlockReducer(const Outliner &outliner, const ScalarBody &combiner,
                           ValueRange captured, bool isCommutative)
    : captured(captured),
      grain(ReductionPlan(combiner.getBlock()).chooseGrain()) {
  Type element = combiner.getBlock().getArgument(0).getType();
  Builder builder(element.getContext());
  Type index = builder.getIndexType();
  SmallVector<Type> types = {MemRefType::get(ShapedType::kDynamic, element),
                             element, builder.getI1Type(),
                             getPointerType(builder), index};
  llvm::append_range(types, captured.getTypes());
  auto build = [&](Emitter &b, ValueRange all) {
    Value indexAddress = all[3], firstIndex = all[4];
    auto op = cpu::ReduceOp::create(b, element, all[0], all[1], all[2],
                                    isCommutative);
    OpBuilder::InsertionGuard guard(b);
    Block &body = addBlock(b, op.getRegion(), {element, element});
    cpu::YieldOp::create(b, combiner.emit(b, body.getArguments(),
                                          all.take_back(captured.size())));
    Value i = addBlock(b, op.getOnFailure(), index).getArgument(0);
    storeField(b, indexAddress, b.toI64(b.add(firstIndex, i)), 0);
    cpu::YieldOp::create(b);
    return Values{op};
  };
  function = outliner.addFunction("fold", types, element, build);
}

Value BlockReducer::emitCall(Emitter &b, Value elements, Value seed,
                             Value isSeeded, Value indexAddress,
                             Value firstIndex, const IRMapping &mapping) const {
  return func::CallOp::create(b, function,
                              concatValues(elements, seed, isSeeded,
                                           indexAddress, firstIndex,
                                           lookupAll(mapping, captured)))
      .getResult(0);
}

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

  Values shared = concatValues(count, blockSize, captured, initial, partials);
  for (const BlockReducer &reducer : reducers)
    llvm::append_range(shared, reducer.getCaptured());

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

    for (auto [reducer, address, seed, partial] :
         llvm::zip_equal(reducers, addresses, initial, partials)) {
      Value total = reducer.emitCall(
          inner, viewAsMemRef(inner, address, seed.getType(), length),
          mapping.lookup(seed), inner.equal(block, 0), chunk.indexAddress,
          begin, mapping);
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
  for (auto [reducer, seed, partial] :
       llvm::zip_equal(reducers, initial, partials)) {
    results.push_back(reducer.emitCall(b, partial, seed, b.boolean(false),
                                       unusedIndex, b.index(0), IRMapping()));
    memref::DeallocOp::create(b, partial);
  }
  return results;
}

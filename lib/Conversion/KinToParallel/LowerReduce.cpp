//===- LowerReduce.cpp - kin.reduce as runtime calls ----------------------===//

#include "Conversion/KinToParallel/Lowerings.h"

#include "Codegen/Callee.h"
#include "Codegen/Pointers.h"
#include "Conversion/KinToParallel/BlockedReduction.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

Values kin::lowerReduce(const Outliner &outliner, ReduceOp op) {
  Emitter b(op);
  Type element = op.getType();
  ScalarBody combiner =
      outliner.buildBody({element, element}, {},
                         [&](Emitter &inner, ValueRange pair, IRMapping &) {
                           return buildCheckedCallee(inner, op, pair);
                         });
  BlockReducer reducer(outliner, combiner, {}, isCommutative(op));

  // A strided array is copied a block at a time, so that its elements are
  // grouped as a contiguous array's are.
  Value array = describeArrays(b, op.getInput());
  auto readBlock = [&](Emitter &inner, IRMapping &mapping, Chunk chunk,
                       ValueRange buffers) {
    return outliner.getSymbols().call(
        inner, "kin_array_read", getPointerType(inner),
        {mapping.lookup(array), chunk.begin, inner.sub(chunk.end, chunk.begin),
         buffers.front()});
  };
  int64_t capacity = BlockedReduction::chooseCapacity(element);
  Value initial = op.getInit();
  return BlockedReduction{.reducers = reducer,
                          .initial = initial,
                          .count = b.product(b.sizes(op.getInput())),
                          .blockSize = b.index(capacity),
                          .capacity = capacity,
                          .grain = reducer.getGrain(),
                          .captured = array,
                          .produce = readBlock}
      .emit(b, outliner);
}

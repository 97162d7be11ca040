//===- SerialLoops.cpp - Parallel ops within one work item ----------------===//

#include "Conversion/KinToGPU/Expansions.h"

#include "Codegen/Checks.h"
#include "Codegen/Maps/MapRules.h"
#include "Codegen/Maps/Overlap.h"
#include "Conversion/LLVMCommon/ToLLVM.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

/// Visits `shape` in row-major order, carrying values from `initial`.
static Values foldOver(Emitter &b, ValueRange shape, ValueRange initial,
                       function_ref<Values(ValueRange, ValueRange)> body) {
  return scf::buildLoopNest(
             b, b.getLoc(), Values(shape.size(), b.index(0)), shape,
             Values(shape.size(), b.index(1)), initial,
             [&](OpBuilder &, Location, ValueRange position,
                 ValueRange carried) { return body(position, carried); })
      .results;
}

static void expandParallel(scf::ParallelOp op) {
  Emitter b(op);
  auto body = [&](OpBuilder &, Location, ValueRange position,
                  ValueRange totals) {
    IRMapping mapping;
    Values results = b.cloneBlock(*op.getBody(), position, mapping);
    for (auto [result, total, combiner] : llvm::zip_equal(
             results, totals, op.getBody()->getTerminator()->getRegions()))
      result = b.cloneBlock(combiner.front(), {total, result}, mapping).front();
    return results;
  };
  op.replaceAllUsesWith(scf::buildLoopNest(b, op.getLoc(), op.getLowerBound(),
                                           op.getUpperBound(), op.getStep(),
                                           op.getInitVals(), body)
                            .results);
  op.erase();
}

static void expandReduce(ReduceOp op) {
  Emitter b(op);
  op->replaceAllUsesWith(foldOver(
      b, b.sizes(op.getInput()), op.getInit(),
      [&](ValueRange position, ValueRange total) {
        Value next = memref::LoadOp::create(b, op.getInput(), position);
        return emitCallee(b, op, {total.front(), next});
      }));
  op.erase();
}

//===----------------------------------------------------------------------===//
// Maps
//===----------------------------------------------------------------------===//

namespace {
/// Whether an element of one array shares a byte with an element of another
/// that is at an earlier, the same or a later position.
struct Collisions {
  Value earlier, same, later;
};
} // namespace

/// A work item has no memory for a table, so it tries every pair.
static Collisions findCollisions(Emitter &b, ValueRange shape, Value array,
                                 Value other) {
  auto locate = [&](Value of, Value flat) {
    Footprint footprint(b, of);
    Values position = toIndices(b, flat, shape);
    Values strides = getBroadcastStrides(b, of, shape.size());
    Value offset = b.index(0);
    for (auto [index, stride] : llvm::zip_equal(position, strides))
      offset = b.add(offset, b.mul(index, stride));
    Value begin = b.add(footprint.first, b.mul(offset, footprint.elementBytes));
    return std::pair(begin, b.add(begin, footprint.elementBytes));
  };
  Value count = b.product(shape);
  Values found = foldOver(
      b, {count, count}, Values(3, b.boolean(false)),
      [&](ValueRange pair, ValueRange soFar) {
        auto [begin, end] = locate(array, pair[0]);
        auto [otherBegin, otherEnd] = locate(other, pair[1]);
        Value below = b.less(begin, otherEnd);
        Value collide = b.both(below, b.less(otherBegin, end));
        Values orders = {b.less(pair[1], pair[0]), b.equal(pair[1], pair[0]),
                         b.less(pair[0], pair[1])};
        for (auto [order, flag] : llvm::zip_equal(orders, soFar))
          order = b.either(flag, b.both(collide, order));
        return orders;
      });
  return {found[0], found[1], found[2]};
}

/// With no memory for a copy of an input, a map picks the direction that reads
/// each element before it is written. Returns whether that is backwards.
static Value chooseDirection(Emitter &b, MapOp op, ValueRange shape) {
  Value no = b.boolean(false), spoilsForwards = no, spoilsBackwards = no;
  for (Value input : llvm::make_filter_range(op.getInputs(), isArray)) {
    for (Value output : op.getOutputs()) {
      Values spoils = b.ifElse(
          mayClobber(b, input, output),
          [&] {
            Collisions found = findCollisions(b, shape, input, output);
            return Values{found.earlier, found.later};
          },
          [&] { return Values{no, no}; });
      spoilsForwards = b.either(spoils[0], spoilsForwards);
      spoilsBackwards = b.either(spoils[1], spoilsBackwards);
    }
  }
  emitCheck(b, ErrorCode::Overlap,
            b.negate(b.both(spoilsForwards, spoilsBackwards)),
            "this map needs a copy of an input that overlaps an output, which "
            "device code has no memory for; pass it a copy");
  return spoilsForwards;
}

static void expandMap(MapOp op) {
  Emitter b(op);
  Values shape = checkMapShapes(b, op);
  checkMapOutputs(b, op, [&](ValueRange arrays) {
    Collisions found = findCollisions(b, shape, arrays.front(), arrays.back());
    if (arrays.size() == 1)
      return found.earlier;
    return b.either(b.either(found.earlier, found.same), found.later);
  });
  Value isBackwards = chooseDirection(b, op, shape);

  b.loopNest(shape, [&](ValueRange trips) {
    Values position;
    for (auto [trip, size] : llvm::zip_equal(trips, shape))
      position.push_back(
          b.select(isBackwards, b.sub(b.sub(size, trip), b.index(1)), trip));
    Values elements = op.getInputs();
    for (Value &input : llvm::make_filter_range(elements, isArray)) {
      Values sizes = b.sizes(input), indices;
      for (auto [size, index] :
           llvm::zip_equal(sizes, ArrayRef(position).take_back(sizes.size())))
        indices.push_back(b.select(b.equal(size, 1), b.index(0), index));
      input = memref::LoadOp::create(b, input, indices);
    }
    for (auto [result, output] :
         llvm::zip_equal(emitCallee(b, op, elements), op.getOutputs()))
      memref::StoreOp::create(b, result, output, position);
  });
  op.erase();
}

void kin::expandToSerialLoops(Operation *function) {
  function->walk([](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case(expandParallel)
        .Case(expandCopy)
        .Case(expandReduce)
        .Case(expandMap);
  });
}

//===- Collectives.cpp - Barriers and group operations --------------------===//
//
// A reduction or a scan over a group has two levels. Each subgroup scans with
// shuffles and stores its total in group memory. After a barrier, each item
// adds the totals that it needs. For an inclusive sum in subgroups of two:
//
//   values 1 2 | 3 4 | 5      scans 1 3 | 3 7 | 5      result 1 3 | 6 10 | 15
//
// Without shuffles, one item scans each run of neighbours in group memory. The
// last subgroup may be short. No value is read from a missing lane, and none is
// combined with an identity, which would lose a negative zero or a NaN.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToGPU/Collectives.h"

#include "Conversion/KinToGPU/GroupMemory.h"
#include "Conversion/KinToGPU/Parts.h"
#include "Dialect/Combiner.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

/// Without shuffles, one work item scans this many of its neighbours.
static constexpr int64_t kRunItems = 16;

Value kin::emitShuffle(Emitter &b, gpu::ShuffleMode mode, Value value,
                       Value distance, unsigned width) {
  Parts parts = Parts::forShuffles();
  Values words = parts.split(b, value);
  Value offset = b.castInteger(distance, b.getI32Type());
  Value lanes = b.integer(b.getI32Type(), width);
  for (Value &word : words)
    word =
        gpu::ShuffleOp::create(b, word, offset, lanes, mode).getShuffleResult();
  ValueRange rest = words;
  return parts.join(b, value.getType(), rest);
}

namespace {
/// The work items of a group in row-major order, and the memory that all the
/// group operations of one kernel share.
class GroupEmitter {
public:
  GroupEmitter(func::FuncOp body, const GPULimits &limits)
      : top(body.getLoc(), &body.front(), body.front().begin()),
        item(body.getArgument(0)), width(limits.subgroupSize),
        mostItems(limits.block[0]) {
    Values ids;
    for (unsigned dim : llvm::seq(cast<ItemType>(item.getType()).getRank())) {
      ids.push_back(IdOp::create(top, Level::Local, item, dim));
      shape.push_back(RangeOp::create(top, Level::Local, item, dim));
    }
    self = top.linearize(ids, shape);
    size = top.product(shape);
  }

  Value broadcast(Emitter &b, GroupBroadcastOp op);
  Value reduce(Emitter &b, GroupReduceOp op);
  Value scan(Emitter &b, GroupScanOp op);

private:
  Value getArray(DenseMap<Type, Value> &arrays, Type element, Value length);
  /// An element for each subgroup, or for each item if there are no shuffles.
  Value getScratch(Type element);
  Value fold(Emitter &b, Combiner combiner, Value array, Value count) const;
  Value scanSubgroups(Emitter &b, Combiner combiner, Value value);
  void scanRuns(Emitter &b, Combiner combiner, Value value);
  Value readRuns(Emitter &b, Combiner combiner, Value scratch,
                 Value position) const;

  Emitter top;
  Value item;
  unsigned width;
  int64_t mostItems;
  Values shape;
  Value self, size;
  DenseMap<Type, Value> scratches, cells;
};
} // namespace

static Value combine(Emitter &b, Combiner combiner, Value left, Value right) {
  return arith::getReductionOp(*getArithKind(combiner, left.getType()), b,
                               b.getLoc(), left, right);
}

static Value load(Emitter &b, Value array, Value position) {
  return memref::LoadOp::create(b, array, position);
}

/// The position before `position`, or 0 if there is none.
static Value getPrevious(Emitter &b, Value position) {
  Value one = b.index(1);
  return b.sub(b.max(position, one), one);
}

Value GroupEmitter::getArray(DenseMap<Type, Value> &arrays, Type element,
                             Value length) {
  Value &array = arrays[element];
  if (!array)
    array = GroupMemoryOp::create(
        top, getGroupArrayType(element, ShapedType::kDynamic), length);
  return array;
}

Value GroupEmitter::getScratch(Type element) {
  return getArray(scratches, element,
                  width ? top.index(llvm::divideCeil(mostItems, width)) : size);
}

Value GroupEmitter::broadcast(Emitter &b, GroupBroadcastOp op) {
  Value cell = getArray(cells, op.getType(), top.index(1)), zero = b.index(0);
  b.ifThen(b.equal(self, b.linearize(op.getSource(), shape)),
           [&] { memref::StoreOp::create(b, op.getValue(), cell, zero); });
  gpu::BarrierOp::create(b);
  return load(b, cell, zero);
}

/// Combines the first `count` elements of `array`, or gives the first alone.
Value GroupEmitter::fold(Emitter &b, Combiner combiner, Value array,
                         Value count) const {
  Value one = b.index(1);
  return b
      .forLoop(one, count, one, load(b, array, b.index(0)),
               [&](Value i, ValueRange total) {
                 return Values{
                     combine(b, combiner, total.front(), load(b, array, i))};
               })
      .front();
}

/// Returns the inclusive scan within this subgroup, and leaves each subgroup's
/// total in the scratch array.
Value GroupEmitter::scanSubgroups(Emitter &b, Combiner combiner, Value value) {
  Value lane = b.rem(self, b.index(width));
  for (unsigned step = 1; step < width; step *= 2) {
    Value distance = b.index(step);
    Value left = emitShuffle(b, gpu::ShuffleMode::UP, value, distance, width);
    Value both = combine(b, combiner, left, value);
    value = b.select(b.less(lane, distance), value, both);
  }
  Value endsGroup = b.equal(b.add(self, b.index(1)), size);
  b.ifThen(b.either(b.equal(lane, width - 1), endsGroup), [&] {
    memref::StoreOp::create(b, value, getScratch(value.getType()),
                            b.div(self, b.index(width)));
  });
  gpu::BarrierOp::create(b);
  return value;
}

/// Leaves in the scratch array the inclusive scan of each run of items, except
/// that a run's last element covers the runs before it too. No barrier is in a
/// loop, since that is slow in an OpenCL driver for CPUs.
void GroupEmitter::scanRuns(Emitter &b, Combiner combiner, Value value) {
  Value scratch = getScratch(value.getType());
  Value one = b.index(1), run = b.index(kRunItems), last = b.sub(size, one);
  // Visits `first` and every `step` after it, and always ends at `end`.
  auto scanInPlace = [&](Value first, Value end, Value step) {
    b.forLoop(first, end, step, load(b, scratch, first),
              [&](Value i, ValueRange total) {
                Value next = b.min(b.add(i, step), end);
                Value sum =
                    combine(b, combiner, total.front(), load(b, scratch, next));
                memref::StoreOp::create(b, sum, scratch, next);
                return Values{sum};
              });
  };
  auto getRunEnd = [&](Value first) {
    return b.min(b.add(first, b.index(kRunItems - 1)), last);
  };
  memref::StoreOp::create(b, value, scratch, self);
  gpu::BarrierOp::create(b);
  b.ifThen(b.equal(b.rem(self, run), 0),
           [&] { scanInPlace(self, getRunEnd(self), one); });
  gpu::BarrierOp::create(b);
  b.ifThen(b.equal(self, 0), [&] { scanInPlace(getRunEnd(self), last, run); });
  gpu::BarrierOp::create(b);
}

/// The inclusive scan at `position`, after `scanRuns`.
Value GroupEmitter::readRuns(Emitter &b, Combiner combiner, Value scratch,
                             Value position) const {
  Value run = b.index(kRunItems), next = b.add(position, b.index(1));
  Value first = b.sub(position, b.rem(position, run));
  Value endsGroup = b.equal(next, size);
  Value endsRun = b.either(b.equal(b.rem(next, run), 0), endsGroup);
  Value own = load(b, scratch, position);
  Value both =
      combine(b, combiner, load(b, scratch, getPrevious(b, first)), own);
  return b.select(b.either(b.equal(first, 0), endsRun), own, both);
}

Value GroupEmitter::reduce(Emitter &b, GroupReduceOp op) {
  Value scratch = getScratch(op.getType());
  if (!width) {
    scanRuns(b, op.getCombiner(), op.getValue());
    return load(b, scratch, b.sub(size, b.index(1)));
  }
  scanSubgroups(b, op.getCombiner(), op.getValue());
  Value padded = b.add(size, b.index(width - 1));
  return fold(b, op.getCombiner(), scratch, b.div(padded, b.index(width)));
}

Value GroupEmitter::scan(Emitter &b, GroupScanOp op) {
  Combiner combiner = op.getCombiner();
  Value scratch = getScratch(op.getType()), result;
  if (width) {
    Value own = scanSubgroups(b, combiner, op.getValue());
    if (op.getExclusive())
      own = emitShuffle(b, gpu::ShuffleMode::UP, own, b.index(1), width);
    Value subgroup = b.div(self, b.index(width));
    Value before = fold(b, combiner, scratch, subgroup);
    result = combine(b, combiner, before, own);
    result = b.select(b.equal(subgroup, 0), own, result);
    if (op.getExclusive())
      result =
          b.select(b.equal(b.rem(self, b.index(width)), 0), before, result);
  } else {
    scanRuns(b, combiner, op.getValue());
    result = readRuns(b, combiner, scratch,
                      op.getExclusive() ? getPrevious(b, self) : self);
  }
  if (!op.getExclusive())
    return result;
  Value identity =
      arith::ConstantOp::create(b, getIdentity(combiner, op.getType()));
  return b.select(b.equal(self, 0), identity, result);
}

void kin::expandCollectives(func::FuncOp body, const GPULimits &limits) {
  SmallVector<Collective> ops;
  body.walk([&](Collective op) { ops.push_back(op); });
  std::optional<GroupEmitter> group;
  if (!llvm::all_of(ops, [](Collective op) { return isa<BarrierOp>(*op); }))
    group.emplace(body, limits);

  for (Collective op : ops) {
    Emitter b(op);
    if (auto reduce = dyn_cast<GroupReduceOp>(*op))
      reduce.replaceAllUsesWith(group->reduce(b, reduce));
    else if (auto scan = dyn_cast<GroupScanOp>(*op))
      scan.replaceAllUsesWith(group->scan(b, scan));
    else if (auto broadcast = dyn_cast<GroupBroadcastOp>(*op))
      broadcast.replaceAllUsesWith(group->broadcast(b, broadcast));
    else if (MemoryScope scope = cast<BarrierOp>(*op).getScope();
             scope != MemoryScope::Group)
      FenceOp::create(b, MemoryOrder::AcquireRelease, scope);
    // After a group operation, this keeps the next from reusing its memory
    // early.
    gpu::BarrierOp::create(b);
  }
  // The group inserts before the body's first op, which may be one of these.
  for (Collective op : ops)
    op.erase();
}

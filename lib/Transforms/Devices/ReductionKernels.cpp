//===- ReductionKernels.cpp - Kernels for elementwise ops and reductions --===//
//
// With many totals, or an order to keep, each work item makes one total.
// Otherwise the terms of a total are shared out, by the op's shapes alone:
//
// - Where they are neighbours in memory, a row of a group's items takes
//   turns at them, and combines its results through group memory.
// - Where that is still too few items, several groups each take a slice, and a
//   second launch combines those.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Devices/Kernels.h"

#include "Codegen/Pointers.h"
#include "Transforms/Simplify/RangeFolds.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr int64_t kGroupItems = 256;
/// With this many items, a GPU is busy enough.
static constexpr int64_t kEnoughItems = 1 << 14;
/// A launch that has to split its totals aims for this many items.
static constexpr int64_t kSplitItems = 1 << 16;
/// An item of its own pays for no fewer terms than this.
static constexpr int64_t kMinTerms = 8;
/// One item combines at most this many entries of group memory.
static constexpr int64_t kMaxRun = 16;

namespace {
/// One launch, which folds `count` terms for each total.
struct Round {
  /// Adds a term to the totals of the `output`-th total, which is at `point`.
  using AddTerm = function_ref<Values(const Point &point, Value output,
                                      Value term, ValueRange totals)>;
  using Finish = function_ref<void(const Point &point, Value output,
                                   Value slice, ValueRange totals)>;

  void launch(AddTerm addTerm, Finish finish) const;
  Values combineLanes(Value item, Values totals) const;

  KernelLauncher &launcher;
  const Nest &nest;
  Value outputs, count;
  /// The items of a group that share a total, and the groups that do.
  int64_t lanes;
  Value slices;
  Emitter &b = launcher.b;
};
} // namespace

/// Returns the totals of a row of the group, in its first item.
Values Round::combineLanes(Value item, Values totals) const {
  Value row = IdOp::create(b, Level::Local, item, 0),
        lane = IdOp::create(b, Level::Local, item, 1);
  for (int64_t width = lanes; width > 1;) {
    Values arrays = llvm::map_to_vector(totals, [&](Value total) {
      Value array =
          allocateInGroup(b, total.getType(), {kGroupItems / lanes, width});
      b.ifThen(
          width == lanes ? b.boolean(true) : b.less(lane, b.index(width)), [&] {
            memref::StoreOp::create(b, total, array, ValueRange{row, lane});
          });
      return array;
    });
    BarrierOp::create(b, item);
    int64_t run = std::min(width, kMaxRun);
    width /= run;
    totals = b.ifElse(
        b.less(lane, b.index(width)),
        [&] {
          Values sums = totals;
          for (int64_t next : llvm::seq<int64_t>(1, run)) {
            Values position = {row, b.add(lane, b.index(next * width))};
            sums = nest.combine(b, sums, loadEach(b, arrays, position));
          }
          return sums;
        },
        [&] { return totals; });
  }
  return totals;
}

void Round::launch(AddTerm addTerm, Finish finish) const {
  Value width = b.index(lanes);
  // A slice starts where a lane's load would, whatever the slices before it.
  Value share = isOneInteger(slices)
                    ? count
                    : b.mul(b.ceilDiv(count, b.mul(slices, width)), width);
  auto fold = [&](Value output, Value slice, Value lane) {
    Point point = Nest::advance(b, nest.getOrigin(b), nest.parallel, output);
    Values totals = nest.emitIdentities(b);
    Value begin = b.mul(slice, share);
    Value end = isOneInteger(slices)
                    ? count
                    : b.max(b.min(b.add(begin, share), count), begin);
    // All lanes make the same trips, so that a compiler sees them in step.
    Value rest = b.sub(end, b.rem(b.sub(end, begin), b.index(lanes)));
    totals = b.forLoop(
        begin, rest, b.index(lanes), totals, [&](Value first, ValueRange sums) {
          return addTerm(point, output, b.add(first, lane), sums);
        });
    if (lanes > 1 && !isEqualConstantIntOrValue(rest, end))
      totals = b.ifElse(
          b.less(b.add(rest, lane), end),
          [&] { return addTerm(point, output, b.add(rest, lane), totals); },
          [&] { return totals; });
    return std::pair(point, totals);
  };
  if (lanes == 1)
    return launcher.launch({slices, outputs}, {}, [&](Value item) {
      Value slice = IdOp::create(b, Level::Global, item, 0),
            output = IdOp::create(b, Level::Global, item, 1);
      auto [point, totals] = fold(output, slice, b.index(0));
      finish(point, output, slice, totals);
    });

  Value rows = b.index(kGroupItems / lanes);
  launcher.launch({b.mul(b.ceilDiv(outputs, rows), rows), b.mul(slices, width)},
                  {rows, width}, [&](Value item) {
                    // A row past the end repeats the last, since it must reach
                    // the barriers.
                    Value row = IdOp::create(b, Level::Global, item, 0),
                          output = b.min(row, b.sub(outputs, b.index(1)));
                    Value slice =
                        isOneInteger(slices)
                            ? b.index(0)
                            : Value(IdOp::create(b, Level::Group, item, 1));
                    Value lane = IdOp::create(b, Level::Local, item, 1);
                    auto [point, own] = fold(output, slice, lane);
                    Values totals = combineLanes(item, own);
                    b.ifThen(b.both(b.equal(lane, 0), b.equal(row, output)),
                             [&] { finish(point, output, slice, totals); });
                  });
}

/// Whether neighbouring terms are nearer in memory than neighbouring totals'
/// are.
static bool reducesAlongMemory(const Nest &nest) {
  double across = 0, along = 0;
  for (auto [number, access] : llvm::enumerate(nest.accesses)) {
    if (!access.address || nest.reductions.back().strides[number] == 0)
      continue;
    auto getCost = [&](const Nest::Loop &loop) {
      return std::min<double>(nest.estimate(loop.strides[number]), kMaxRun);
    };
    along += getCost(nest.reductions.back());
    across += nest.parallel.empty() ? kMaxRun : getCost(nest.parallel.back());
  }
  return along <= across;
}

static int64_t chooseLanes(double terms) {
  int64_t lanes = 1;
  while (lanes < kGroupItems &&
         static_cast<double>(2 * lanes * kMinTerms) <= terms)
    lanes *= 2;
  return lanes < kMaxRun / 2 ? 1 : lanes;
}

/// Each item runs the reduction loops of one total, in their order.
static void launchInOrder(KernelLauncher &launcher, const Nest &nest) {
  Emitter &b = launcher.b;
  launcher.launchEach(nest, nest.parallel, [&](const Point &point) {
    Values extents =
        llvm::map_to_vector(nest.reductions, [&](const Nest::Loop &loop) {
          return emitPolynomial(b, loop.extent);
        });
    nest.emitFinish(
        b, point,
        b.loopNest(extents, nest.emitInitial(b, point),
                   [&](ValueRange position, ValueRange totals) {
                     Point term = point;
                     for (auto [loop, trips] :
                          llvm::zip_equal(nest.reductions, position))
                       term = Nest::advance(b, std::move(term), loop, trips);
                     return nest.emitMain(b, term, totals);
                   }));
  });
}

void kin::launchReduction(KernelLauncher &launcher, const Nest &nest) {
  if (nest.accumulators.empty() || nest.reductions.empty())
    return launchInOrder(launcher, nest);
  Emitter &b = launcher.b;
  // Few totals may turn out to have many terms.
  Polynomial terms = countTrips(nest.reductions);
  double usualOutputs = nest.estimateTrips(nest.parallel);
  double usualTerms = !terms.isConstant() && usualOutputs < kMaxRun
                          ? kSplitItems
                          : nest.estimate(terms);
  int64_t lanes = reducesAlongMemory(nest) || usualOutputs < kMaxRun
                      ? chooseLanes(usualTerms)
                      : 1;

  Value one = b.index(1), slices = one;
  Value outputs = emitPolynomial(b, countTrips(nest.parallel)),
        count = emitPolynomial(b, terms);
  if (usualOutputs * static_cast<double>(lanes) < kEnoughItems) {
    Value worthwhile = b.div(count, b.index(lanes * kMinTerms * kMinTerms));
    slices = b.max(isZeroInteger(worthwhile) || isOneInteger(worthwhile)
                       ? one
                       : b.min(worthwhile, b.div(b.index(kSplitItems / lanes),
                                                 b.max(outputs, one))),
                   one);
  }
  if (lanes == 1 && isOneInteger(slices))
    return launchInOrder(launcher, nest);

  auto addTerm = [&](const Point &point, Value, Value term, ValueRange totals) {
    return nest.emitMain(b, Nest::advance(b, point, nest.reductions, term),
                         totals);
  };
  auto finish = [&](const Point &point, Value, Value, ValueRange totals) {
    nest.emitFinish(b, point,
                    nest.combine(b, nest.emitInitial(b, point), totals));
  };
  Round first{launcher, nest, outputs, count, lanes, slices};
  if (isOneInteger(slices))
    return first.launch(addTerm, finish);

  Values partials = llvm::map_to_vector(nest.totalTypes, [&](Type type) {
    return allocateTemporary(b, type, {slices, outputs});
  });
  first.launch(addTerm, [&](const Point &, Value output, Value slice,
                            ValueRange totals) {
    storeEach(b, totals, partials, {slice, output});
  });
  int64_t lastLanes = usualOutputs < kMaxRun ? 32 : 1;
  Round{launcher, nest, outputs, slices, lastLanes, one}.launch(
      [&](const Point &, Value output, Value slice, ValueRange totals) {
        return nest.combine(b, totals, loadEach(b, partials, {slice, output}));
      },
      finish);
  for (Value array : partials)
    memref::DeallocOp::create(b, array);
}

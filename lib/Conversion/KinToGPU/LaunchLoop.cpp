//===- LaunchLoop.cpp - A call of a parallel loop, as a grid --------------===//
//
// Each work item repeats the ops before the loop, and then runs one iteration.
// The host repeats those of them that the bounds need:
//
//   func.func @f(%a) {               %n = memref.dim %a
//     %n = memref.dim %a        ->   kin.launch over %n items, each running
//     scf.parallel (%i) to (%n)        %n = memref.dim %a; the body for %i
//   }
//
// In a loop with reductions each item folds a few iterations, and the items'
// results are then reduced as an array is. One item runs a `kin.serial` loop.
//
//===----------------------------------------------------------------------===//

#include "Conversion/KinToGPU/Launcher.h"

#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "Codegen/Maps/MapRules.h"
#include "Codegen/ParallelLoops.h"
#include "Conversion/KinToGPU/DeviceFailures.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-outline-gpu"

using namespace mlir;
using namespace mlir::kin;

/// The parallel loop that is all that `function` does, if there is one.
static scf::ParallelOp findOnlyLoop(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return nullptr;
  Block &block = function.front();
  auto loop = dyn_cast_if_present<scf::ParallelOp>(
      block.getTerminator()->getPrevNode());
  if (!loop ||
      !llvm::all_of(block.getTerminator()->getOperands(), [&](Value result) {
        return result.getDefiningOp() == loop;
      }))
    return nullptr;
  for (Region &combiner : loop.getBody()->getTerminator()->getRegions())
    if (!llvm::all_of(getCapturedValues(combiner), [](Value captured) {
          return matchPattern(captured, m_Constant());
        }))
      return nullptr;
  bool canRepeat =
      std::all_of(block.begin(), loop->getIterator(),
                  [](Operation &op) { return isMemoryEffectFree(&op); });
  return canRepeat ? loop : nullptr;
}

/// The ops that compute the bounds, in order, if the host can run them all.
static std::optional<SmallVector<Operation *>>
findBounds(scf::ParallelOp loop) {
  DenseSet<Value> needed(loop->operand_begin(), loop->operand_end());
  SmallVector<Operation *> ops;
  for (Operation *op = loop->getPrevNode(); op; op = op->getPrevNode()) {
    if (llvm::none_of(op->getResults(),
                      [&](Value result) { return needed.contains(result); }))
      continue;
    bool isArithmetic = isa<arith::ArithDialect>(op->getDialect()) &&
                        llvm::none_of(op->getOperands(), isArray);
    if (!isArithmetic && !isa<memref::DimOp>(op))
      return std::nullopt;
    needed.insert_range(op->getOperands());
    ops.push_back(op);
  }
  return llvm::to_vector(llvm::reverse(ops));
}

/// About how many items share a loop with reductions: enough to fill a GPU.
static constexpr int64_t kReducingItems = 1 << 16;

namespace {
/// Builds the iterations of a loop in its kernel.
struct Iterations {
  /// Repeats the ops before the loop.
  Iterations(Emitter &b, scf::ParallelOp loop, ValueRange arguments);

  /// Runs the iteration after `trips` in each dimension, and returns its terms.
  Values run(ValueRange trips, Value number);
  Values run(Value number) {
    return run(b.delinearize(number, counts), number);
  }

  Emitter &b;
  scf::ParallelOp loop;
  FailureIndex index;
  IRMapping mapping;
  Values counts;
};
} // namespace

Iterations::Iterations(Emitter &b, scf::ParallelOp loop, ValueRange arguments)
    : b(b), loop(loop), index(b) {
  Block &block = *loop->getBlock();
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : llvm::make_range(block.begin(), loop->getIterator()))
    b.clone(op, mapping);
  counts = countTrips(b, loop, mapping);
}

Values Iterations::run(ValueRange trips, Value number) {
  index.set(b, number);
  Values position;
  for (auto [trip, begin, step] :
       llvm::zip_equal(trips, loop.getLowerBound(), loop.getStep()))
    position.push_back(
        b.add(mapping.lookup(begin), b.mul(trip, mapping.lookup(step))));
  return b.cloneBlock(*loop.getBody(), position, mapping);
}

/// The last two dimensions are the grid's, so that they take no division.
static void launchEach(Emitter &b, scf::ParallelOp loop, ValueRange counts,
                       ValueRange arguments, Launcher &launcher) {
  if (counts.size() == 1) {
    int64_t items = launcher.getGroupItems();
    return launcher.launch(
        b, b.ceilDiv(counts.front(), b.index(items)), items, arguments,
        [&](Emitter &inner, Value item, ValueRange own) {
          Iterations iterations(inner, loop, own);
          Value number = IdOp::create(inner, Level::Global, item, 0);
          inner.ifThen(inner.less(number, iterations.counts.front()),
                       [&] { iterations.run(number); });
        });
  }
  Values range = counts.take_back(2);
  if (counts.size() > 2)
    range.insert(range.begin(), b.product(counts.drop_back(2)));
  launcher.launch(
      b, range, arguments, [&](Emitter &inner, Value item, ValueRange own) {
        Iterations iterations(inner, loop, own);
        Values trips;
        for (size_t dim : llvm::seq(range.size())) {
          Value id = IdOp::create(inner, Level::Global, item, dim);
          trips.append(dim + 2 < range.size()
                           ? inner.delinearize(
                                 id, ValueRange(iterations.counts).drop_back(2))
                           : Values{id});
        }
        iterations.run(trips, inner.linearize(trips, iterations.counts));
      });
}

static void launchInOrder(Emitter &b, scf::ParallelOp loop,
                          ValueRange arguments, Launcher &launcher) {
  launcher.launch(
      b, b.index(1), 1, arguments, [&](Emitter &inner, Value, ValueRange own) {
        Iterations iterations(inner, loop, own);
        inner.forLoop(inner.index(0), inner.product(iterations.counts),
                      inner.index(1),
                      [&](Value number) { iterations.run(number); });
      });
}

/// Each item folds up to `rounds` iterations, `step` apart, into its element of
/// each of `partials`.
static void buildFold(Emitter &b, scf::ParallelOp loop, Value item,
                      ValueRange arguments, ValueRange partials, Value rounds,
                      int64_t step) {
  Iterations iterations(b, loop, arguments);
  Value id = IdOp::create(b, Level::Global, item, 0);
  Value lane = b.rem(id, b.index(step)), span = b.mul(rounds, b.index(step));
  Value first = b.add(b.mul(b.sub(id, lane), rounds), lane);
  Value count = b.product(iterations.counts);
  auto combiners = loop.getBody()->getTerminator()->getRegions();
  b.ifThen(b.less(first, count), [&] {
    Values totals = b.forLoop(
        first, b.min(b.add(first, span), count), b.index(step),
        lookupAll(iterations.mapping, loop.getInitVals()),
        [&](Value number, ValueRange earlier) {
          Values terms = iterations.run(number);
          return b.ifElse(
              b.equal(number, first), [&] { return terms; },
              [&] {
                Values sums;
                for (auto [total, term, combiner] :
                     llvm::zip_equal(earlier, terms, combiners))
                  sums.append(b.cloneBlock(combiner.front(), {total, term},
                                           iterations.mapping));
                return sums;
              });
        });
    for (auto [total, array] : llvm::zip_equal(totals, partials))
      memref::StoreOp::create(b, total, array, id);
  });
}

static Values launchFolds(Emitter &b, scf::ParallelOp loop, Value count,
                          ValueRange inits, ValueRange arguments,
                          Launcher &launcher) {
  auto combiners = loop.getBody()->getTerminator()->getRegions();
  // Neighbouring items take neighbouring iterations, if the order may change.
  int64_t items = launcher.getGroupItems();
  int64_t step = llvm::all_of(combiners,
                              [](Region &combiner) {
                                return isPlainCombiner(combiner.front());
                              })
                     ? items
                     : 1;
  Value rounds = b.ceilDiv(b.max(count, b.index(1)), b.index(kReducingItems));
  Value span = b.mul(rounds, b.index(step));
  Value active = b.add(b.mul(b.div(count, span), b.index(step)),
                       b.min(b.rem(count, span), b.index(step)));
  Values partials = llvm::map_to_vector(inits, [&](Value init) {
    return launcher.allocate(b, ShapedType::kDynamic, init.getType(), active);
  });
  launcher.launch(b, b.ceilDiv(active, b.index(items)), items,
                  concatValues(arguments, partials, rounds),
                  [&](Emitter &inner, Value item, ValueRange own) {
                    buildFold(inner, loop, item,
                              own.take_front(arguments.size()),
                              own.slice(arguments.size(), partials.size()),
                              own.back(), step);
                  });
  Values totals;
  for (auto [array, init, combiner] :
       llvm::zip_equal(partials, inits, combiners)) {
    totals.push_back(launcher.reduce(b, array, init, combiner.front()));
    deallocate(b, array);
  }
  return totals;
}

bool kin::launchLoop(func::CallOp op, Launcher &launcher) {
  func::FuncOp callee = launcher.getCallees().front();
  scf::ParallelOp loop = findOnlyLoop(callee);
  auto bounds = loop ? findBounds(loop) : std::nullopt;
  LLVM_DEBUG(llvm::dbgs() << "a call of @" << callee.getName() << " runs as "
                          << (bounds ? "a grid" : "one work item") << "\n");
  if (!bounds)
    return false;

  Emitter b(op);
  IRMapping mapping;
  mapping.map(callee.getArguments(), op.getOperands());
  for (Operation *bound : *bounds)
    b.clone(*bound, mapping);
  Values counts = countTrips(b, loop, mapping);
  if (loop.getNumResults() > 0) {
    Values totals = launchFolds(b, loop, b.product(counts),
                                lookupAll(mapping, loop.getInitVals()),
                                op.getOperands(), launcher);
    mapping.map(loop.getResults(), totals);
    op.replaceAllUsesWith(
        lookupAll(mapping, callee.front().getTerminator()->getOperands()));
  } else if (loop->hasAttr(KinDialect::kSerialAttrName)) {
    launchInOrder(b, loop, op.getOperands(), launcher);
  } else {
    launchEach(b, loop, counts, op.getOperands(), launcher);
  }
  return true;
}

//===- Reductions.cpp - Vectorizes kin_cpu.reduce -------------------------===//
//
// Whole vectors of elements are combined on lanes, and the rest one by one.
// With vectors of 4, and the elements a to i:
//
//   in order:     seed + ((a+b) + (c+d)) + ((e+f) + (g+h)) + i
//   commutative:  seed + (((a+e) + (c+g)) + ((b+f) + (d+h))) + i
//
// The second form is faster, since its lanes meet only once, after the loop.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Vectorize/Reductions.h"

#include "Analysis/Cost.h"
#include "Analysis/MayFail.h"
#include "Codegen/Captures.h"
#include "Codegen/TypeSizes.h"
#include "Transforms/Simplify/ScalarBody.h"
#include "Transforms/Vectorize/Vectorizer.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;

/// The size of a vector of elements: enough for several registers on any CPU.
static constexpr int64_t kVectorBytes = 256;
static constexpr int64_t kMaxVectorElements = 64;
/// The combiner is emitted again for each level of the tree.
static constexpr int64_t kMaxCombinerOps = 100;

static std::optional<Obstacle> findObstacle(const VectorPlan &plan) {
  if (plan.getObstacle())
    return plan.getObstacle();
  Block &combiner = plan.getBody();
  Location loc = combiner.getParentOp()->getLoc();
  if (mayFail(combiner))
    return Obstacle{loc, "its callee can fail, and a tree of lanes could not "
                         "tell at which element"};
  int64_t numOps = 0;
  combiner.walk([&](Operation *) { ++numOps; });
  if (numOps > kMaxCombinerOps)
    return Obstacle{loc, "its callee is too large to copy for each level of a "
                         "tree of lanes"};
  return std::nullopt;
}

ReductionPlan::ReductionPlan(Block &combiner)
    : lanes(combiner, {Variation::Varying, Variation::Varying}),
      obstacle(findObstacle(lanes)) {
  Type element = combiner.getArgument(0).getType();
  if (!obstacle)
    width = std::min(kVectorBytes / getElementBytes(element).value_or(1),
                     kMaxVectorElements);
}

int64_t ReductionPlan::chooseGrain() const {
  // Loading an element costs about as much as a simple combiner.
  return kin::chooseGrain(lanes.getBody(), std::max<int64_t>(width / 8, 1));
}

namespace {
struct ReductionVectorizer {
  Value emit();
  Value reduceInAnyOrder(Value end);
  Value append(Value total, Value element, Value position);
  Lanes combine(const Lanes &left, const Lanes &right, int64_t width);
  Value reduceLanes(Lanes lanes, int64_t width, bool keepOrder);

  Emitter b;
  cpu::ReduceOp op;
  ValueRange captured;
  const ScalarBody &combiner;
  const ReductionPlan &plan;
};
} // namespace

/// Adds `element`, which starts at `position`, to what came before it.
Value ReductionVectorizer::append(Value total, Value element, Value position) {
  Value isFirst = b.both(b.equal(position, 0), b.negate(op.getIsSeeded()));
  return b
      .ifElse(
          isFirst, [&] { return Values{element}; },
          [&] { return combiner.emit(b, {total, element}, captured); })
      .front();
}

Lanes ReductionVectorizer::combine(const Lanes &left, const Lanes &right,
                                   int64_t width) {
  SmallVector<Lanes> arguments = {left, right};
  llvm::append_range(arguments, llvm::map_range(captured, Lanes::uniform));
  return vectorize(b, plan.lanes, width, arguments, b.index(width)).front();
}

/// Combines a vector's lanes as a tree: neighbours if `keepOrder` is set, or
/// else the two halves, which needs fewer shuffles.
Value ReductionVectorizer::reduceLanes(Lanes lanes, int64_t width,
                                       bool keepOrder) {
  for (width /= 2; width >= 1; width /= 2) {
    auto getSide = [&](int64_t side) {
      SmallVector<int64_t> picked;
      for (int64_t lane : llvm::seq(width))
        picked.push_back(keepOrder ? 2 * lane + side : lane + side * width);
      Values parts;
      for (Value part : lanes.parts)
        parts.push_back(vector::ShuffleOp::create(b, part, part, picked));
      return Lanes::varying(parts);
    };
    Lanes left = getSide(0);
    lanes = combine(left, getSide(1), width);
  }
  Values parts;
  for (Value part : lanes.parts)
    parts.push_back(vector::ExtractOp::create(b, part, 0));
  if (parts.size() == 1)
    return parts.front();
  return complex::CreateOp::create(b, op.getType(), parts[0], parts[1]);
}

/// Each lane keeps a total of its own, and they meet once, at the end.
Value ReductionVectorizer::reduceInAnyOrder(Value end) {
  int64_t width = plan.width;
  Value zero = b.index(0), step = b.index(width);
  Values totals = b.forLoop(
      step, end, step, loadLanes(b, op.getElements(), zero, width).parts,
      [&](Value i, ValueRange carried) {
        Lanes lanes = loadLanes(b, op.getElements(), i, width);
        return Values(combine(Lanes::varying(carried), lanes, width).parts);
      });
  return append(op.getSeed(),
                reduceLanes(Lanes::varying(totals), width, /*keepOrder=*/false),
                zero);
}

Value ReductionVectorizer::emit() {
  int64_t width = plan.width;
  Value count = b.sizes(op.getElements()).front();
  Value tail = b.index(0);
  Values total = {op.getSeed()};
  if (width > 1) {
    tail = b.sub(count, b.rem(count, b.index(width)));
    if (op.getCommutative())
      total = b.ifElse(
          b.equal(tail, 0), [&] { return total; },
          [&] { return Values{reduceInAnyOrder(tail)}; });
    else
      total = b.forLoop(b.index(0), tail, b.index(width), total,
                        [&](Value i, ValueRange carried) {
                          Value next = reduceLanes(
                              loadLanes(b, op.getElements(), i, width), width,
                              /*keepOrder=*/true);
                          return Values{append(carried.front(), next, i)};
                        });
  }
  return b
      .forLoop(tail, count, b.index(1), total,
               [&](Value i, ValueRange carried) {
                 IRMapping mapping;
                 if (mayFail(combiner.getBlock()))
                   b.cloneBlock(op.getOnFailure().front(), i, mapping);
                 Value element = memref::LoadOp::create(b, op.getElements(), i);
                 return Values{append(carried.front(), element, i)};
               })
      .front();
}

Value kin::vectorizeReduction(cpu::ReduceOp op, ReportFn report) {
  Values captured = getCapturedValues(op.getRegion());
  ScalarBody combiner(op.getLoc(), op.getRegion().getArgumentTypes(), captured,
                      [&](Emitter &b, ValueRange pair, IRMapping &mapping) {
                        return b.cloneBlock(*op.getBody(), pair, mapping);
                      });
  ReductionPlan plan(combiner.getBlock());
  report("the reduction", plan.obstacle, plan.width);
  return ReductionVectorizer{Emitter(op), op, captured, combiner, plan}.emit();
}

//===- Reductions.cpp - Combines contiguous elements ----------------------===//

#include "Transforms/Vectorize/Reductions.h"

#include "Codegen/Pointers.h"
#include "Codegen/TypeSizes.h"
#include "Conversion/KinToParallel/ElementLoop.h"
#include "Transforms/Vectorize/Vectorizer.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::kin;

/// The bytes of elements that are combined as one vector: enough for several
/// registers on any CPU, and the same on all, so that they all group alike.
static constexpr int64_t kGroupBytes = 256;
static constexpr int64_t kMostGroupElements = 64;
/// The combiner is emitted for each level of a group's tree.
static constexpr int64_t kMostCombinerOps = 100;

namespace {
/// Emits the body of a fold's function.
class FoldEmitter {
public:
  FoldEmitter(Emitter &b, const ScalarBody &combiner, const VectorPlan &plan,
              const Fold::Operands &operands, ValueRange captured)
      : b(b), combiner(combiner), plan(plan), operands(operands),
        captured(captured) {}

  /// Groups of `width` elements go through vectors, and the rest one by one.
  Value emit(int64_t width, bool isCommutative);

private:
  Value foldCommutativeGroups(Value end, int64_t width);
  Value append(Value total, Value element, Value position);
  Lanes combine(const Lanes &left, const Lanes &right, int64_t width);
  Value collapse(Lanes group, int64_t width, bool keepOrder);

  Emitter &b;
  const ScalarBody &combiner;
  const VectorPlan &plan;
  const Fold::Operands &operands;
  ValueRange captured;
};
} // namespace

/// Adds `element`, which starts at `position`, to what came before it.
Value FoldEmitter::append(Value total, Value element, Value position) {
  Value isFirst = b.both(b.equal(position, 0), b.negate(operands.isSeeded));
  return b
      .ifElse(
          isFirst, [&] { return Values{element}; },
          [&] {
            Values arguments = {total, element};
            llvm::append_range(arguments, captured);
            return combiner.emit(b, arguments);
          })
      .front();
}

Lanes FoldEmitter::combine(const Lanes &left, const Lanes &right,
                           int64_t width) {
  SmallVector<Lanes> arguments = {left, right};
  llvm::append_range(arguments, llvm::map_range(captured, Lanes::uniform));
  return vectorize(b, plan, width, arguments, b.index(width)).front();
}

/// Combines a vector's lanes as a tree: neighbours if `keepOrder` is set, or
/// else the two halves, which needs fewer shuffles.
Value FoldEmitter::collapse(Lanes group, int64_t width, bool keepOrder) {
  for (width /= 2; width >= 1; width /= 2) {
    auto getSide = [&](int64_t side) {
      SmallVector<int64_t> picked;
      for (int64_t lane : llvm::seq(width))
        picked.push_back(keepOrder ? 2 * lane + side : lane + side * width);
      Values parts;
      for (Value part : group.parts)
        parts.push_back(vector::ShuffleOp::create(b, part, part, picked));
      return Lanes::varying(parts);
    };
    Lanes left = getSide(0);
    group = combine(left, getSide(1), width);
  }
  Values parts;
  for (Value part : group.parts)
    parts.push_back(vector::ExtractOp::create(b, part, 0));
  if (parts.size() == 1)
    return parts.front();
  return complex::CreateOp::create(b, operands.seed.getType(), parts[0],
                                   parts[1]);
}

/// Each lane keeps a total of its own, and they meet once, at the end.
Value FoldEmitter::foldCommutativeGroups(Value end, int64_t width) {
  Value zero = b.index(0), step = b.index(width);
  Values totals = b.forLoop(
      step, end, step, loadLanes(b, operands.elements, zero, width).parts,
      [&](Value i, ValueRange carried) {
        Lanes group = loadLanes(b, operands.elements, i, width);
        return Values(combine(Lanes::varying(carried), group, width).parts);
      });
  return append(operands.seed,
                collapse(Lanes::varying(totals), width, /*keepOrder=*/false),
                zero);
}

Value FoldEmitter::emit(int64_t width, bool isCommutative) {
  Value grouped = b.index(0);
  Values total = {operands.seed};
  if (width > 1) {
    grouped = b.sub(operands.count, b.rem(operands.count, b.index(width)));
    if (isCommutative)
      total = b.ifElse(
          b.equal(grouped, 0), [&] { return total; },
          [&] { return Values{foldCommutativeGroups(grouped, width)}; });
    else
      total = b.forLoop(b.index(0), grouped, b.index(width), total,
                        [&](Value i, ValueRange carried) {
                          Value group = collapse(
                              loadLanes(b, operands.elements, i, width), width,
                              /*keepOrder=*/true);
                          return Values{append(carried.front(), group, i)};
                        });
  }
  return b
      .forLoop(grouped, operands.count, b.index(1), total,
               [&](Value i, ValueRange carried) {
                 if (combiner.canFail())
                   storeField(b, operands.indexAddress,
                              b.toI64(b.add(operands.firstIndex, i)), 0);
                 Value element =
                     memref::LoadOp::create(b, operands.elements, i);
                 return Values{append(carried.front(), element, i)};
               })
      .front();
}

static std::optional<Obstacle> findObstacle(const ScalarBody &combiner,
                                            const VectorPlan &plan) {
  if (plan.getObstacle())
    return plan.getObstacle();
  Location loc = combiner.getBlock().getParentOp()->getLoc();
  if (combiner.canFail())
    return Obstacle{loc, "its callee can fail, and a tree of lanes could not "
                         "tell at which element"};
  int64_t numOps = 0;
  combiner.getBlock().walk([&](Operation *) { ++numOps; });
  if (numOps > kMostCombinerOps)
    return Obstacle{loc, "its callee is too large to copy for each level of a "
                         "tree of lanes"};
  return std::nullopt;
}

Fold::Fold(const Outliner &outliner, const ScalarBody &combiner,
           ValueRange captured, bool isCommutative)
    : captured(captured) {
  Block &block = combiner.getBlock();
  Type element = block.getArgument(0).getType();
  SmallVector<Variation> variations(2, Variation::Varying);
  variations.resize(block.getNumArguments(), Variation::Uniform);
  VectorPlan plan(block, variations);
  std::optional<Obstacle> obstacle = findObstacle(combiner, plan);
  int64_t width =
      obstacle ? 1
               : std::min(kGroupBytes / getElementBytes(element).value_or(1),
                          kMostGroupElements);
  outliner.explain("the reduction", obstacle, width);
  // Loading an element costs about as much as a simple combiner.
  grain = chooseGrain(block, std::max<int64_t>(width / 8, 1));

  Builder builder(element.getContext());
  Type index = builder.getIndexType();
  SmallVector<Type> types = {MemRefType::get(ShapedType::kDynamic, element),
                             index,
                             element,
                             builder.getI1Type(),
                             getPointerType(builder),
                             index};
  llvm::append_range(types, captured.getTypes());
  function = outliner.addFunction(
      "fold", types, element, [&](Emitter &b, ValueRange all) {
        Operands operands{all[0], all[1], all[2], all[3], all[4], all[5]};
        return Values{FoldEmitter(b, combiner, plan, operands,
                                  all.take_back(captured.size()))
                          .emit(width, isCommutative)};
      });
}

Value Fold::emitCall(Emitter &b, const Operands &operands,
                     const IRMapping &mapping) const {
  Values arguments = {operands.elements,     operands.count,
                      operands.seed,         operands.isSeeded,
                      operands.indexAddress, operands.firstIndex};
  llvm::append_range(arguments, lookupAll(mapping, captured));
  return func::CallOp::create(b, function, arguments).getResult(0);
}

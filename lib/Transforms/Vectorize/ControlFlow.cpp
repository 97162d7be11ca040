//===- ControlFlow.cpp - Branches and loops, on vector lanes --------------===//

#include "Transforms/Vectorize/BlockVectorizer.h"

#include "Analysis/Cost.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::kin;

/// Up to this cost, running a branch that no lane took is cheaper than testing
/// for that and sometimes mispredicting.
static constexpr int64_t kMaxSpeculatedCost = 24;

//===----------------------------------------------------------------------===//
// Masks
//===----------------------------------------------------------------------===//

Value BlockVectorizer::intersect(Value first, Value second) {
  return b.select(first, second, b.zero(second.getType()));
}

Value BlockVectorizer::getRunningCount() {
  return failures ? failures->getRunningCount() : count;
}

Value BlockVectorizer::getActive() {
  Type i32 = b.getI32Type();
  Lanes limit = Lanes::uniform(b.castInteger(getRunningCount(), i32));
  Value numbers = getLaneNumbers(b, i32, width);
  if (!branchMask)
    return b.less(numbers, kin::getParts(b, limit, width).front());
  // The branch's mask holds only lanes that were active when it was entered.
  if (!failures)
    return branchMask;
  return b.both(b.less(numbers, kin::getParts(b, limit, width).front()),
                branchMask);
}

LaneMask BlockVectorizer::getMask() {
  Value active = getActive();
  if (branchMask)
    return {active, b.boolean(false)};
  return {active, b.equal(getRunningCount(), width),
          failures ? nullptr : count};
}

//===----------------------------------------------------------------------===//
// Block arguments and results
//===----------------------------------------------------------------------===//

Values BlockVectorizer::flatten(ValueRange sources, ValueRange targets) {
  Values flat;
  for (auto [source, target] : llvm::zip_equal(sources, targets)) {
    if (uniformity.get(target) == Variation::Varying) {
      llvm::append_range(flat, getParts(source));
      continue;
    }
    flat.push_back(getUniform(source));
    if (Value stride = lanes.at(source).stride; !uniformity.isUniform(target))
      flat.push_back(stride ? stride : b.zero(source.getType()));
  }
  return flat;
}

ValueRange BlockVectorizer::unflatten(ValueRange targets, ValueRange flat) {
  for (Value target : targets) {
    size_t size = getFlatTypes(target).size();
    if (uniformity.get(target) == Variation::Varying)
      lanes[target] = Lanes::varying(flat.take_front(size));
    else
      lanes[target] = Lanes::linear(flat[0], size == 2 ? flat[1] : nullptr);
    flat = flat.drop_front(size);
  }
  return flat;
}

SmallVector<Type> BlockVectorizer::getFlatTypes(ValueRange targets) {
  SmallVector<Type> types;
  for (Value target : targets) {
    Type type = target.getType();
    if (uniformity.isUniform(target))
      types.push_back(type);
    else if (uniformity.get(target) == Variation::Linear)
      types.append(2, type);
    else if (auto complex = dyn_cast<ComplexType>(type))
      types.append(2, VectorType::get(width, complex.getElementType()));
    else
      types.push_back(VectorType::get(width, type));
  }
  return types;
}

Values BlockVectorizer::getZeros(ValueRange targets) {
  return llvm::map_to_vector(getFlatTypes(targets),
                             [&](Type type) { return b.zero(type); });
}

Values BlockVectorizer::blend(Value condition, ValueRange ifSet,
                              ValueRange ifClear) {
  Values blended;
  for (auto [set, clear] : llvm::zip_equal(ifSet, ifClear))
    blended.push_back(b.select(condition, set, clear));
  return blended;
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

/// Emits one side of `op` for the lanes `taken`, or for all if that is null.
Values BlockVectorizer::emitBranch(scf::IfOp op, Region &region, Value taken) {
  if (region.empty())
    return {};
  Block &block = region.front();
  auto emit = [&] {
    emitBlock(block);
    return flatten(block.getTerminator()->getOperands(), op.getResults());
  };
  if (!taken)
    return emit();

  llvm::SaveAndRestore inBranch(branchMask, intersect(getActive(), taken));
  if (llvm::all_of(block,
                   [](Operation &inner) {
                     return isPure(&inner) && !canTrap(&inner);
                   }) &&
      estimateCost(block) <= kMaxSpeculatedCost)
    return emit();
  return b.ifElse(b.any(branchMask), emit,
                  [&] { return getZeros(op.getResults()); });
}

void BlockVectorizer::emitUniformIf(scf::IfOp op) {
  unflatten(op.getResults(),
            b.ifElse(
                getUniform(op.getCondition()),
                [&] { return emitBranch(op, op.getThenRegion(), nullptr); },
                [&] { return emitBranch(op, op.getElseRegion(), nullptr); }));
}

void BlockVectorizer::emitDivergentIf(scf::IfOp op) {
  Value condition = getVector(op.getCondition());
  Values ifSet = emitBranch(op, op.getThenRegion(), condition);
  Values ifClear = emitBranch(op, op.getElseRegion(), b.negate(condition));
  unflatten(op.getResults(), blend(condition, ifSet, ifClear));
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void BlockVectorizer::emitFor(scf::ForOp op) {
  Value begin = getUniform(op.getLowerBound());
  Value end = getUniform(op.getUpperBound());
  // If every lane has failed, the bounds may be garbage, so skip the loop.
  if (failures && !op.getStaticTripCount())
    end = b.select(b.any(getActive()), end, begin);

  ValueRange carried = op.getRegionIterArgs();
  auto loop = scf::ForOp::create(
      b, begin, end, getUniform(op.getStep()),
      flatten(op.getInitArgs(), carried),
      [&](OpBuilder &, Location, Value i, ValueRange flat) {
        unflatten(op.getInductionVar(), i);
        unflatten(carried, flat);
        emitBlock(*op.getBody());
        scf::YieldOp::create(b, flatten(op.getYieldedValues(), carried));
      },
      op.getUnsignedCmp());
  unflatten(op.getResults(), loop.getResults());
}

/// If lanes leave at different trips, the loop also carries the lanes that are
/// still in it, and each lane's results as of its last trip. Its other values
/// need no mask: a lane that has left computes on, and nothing reads it.
void BlockVectorizer::emitWhile(scf::WhileOp op) {
  bool isDivergent = uniformity.isDivergent(op);
  Values initial = flatten(op.getInits(), op.getBeforeArguments());
  SmallVector<Type> types = getFlatTypes(op.getAfterArguments());
  size_t firstResult = 0;
  if (isDivergent) {
    initial.push_back(getActive());
    types.push_back(initial.back().getType());
    firstResult = types.size();
    llvm::append_range(initial, getZeros(op.getResults()));
    llvm::append_range(types, getFlatTypes(op.getResults()));
  }

  llvm::SaveAndRestore inLoop(branchMask);
  auto emitRegion = [&](Block &block, ValueRange flat) {
    ValueRange extra = unflatten(block.getArguments(), flat);
    if (isDivergent)
      branchMask = extra.front();
    emitBlock(block);
    return extra;
  };
  auto emitBefore = [&](OpBuilder &, Location, ValueRange flat) {
    ValueRange extra = emitRegion(*op.getBeforeBody(), flat);
    ValueRange arguments = op.getConditionOp().getArgs();
    Value condition = op.getConditionOp().getCondition(), repeats;
    Values forwarded = flatten(arguments, op.getAfterArguments());
    if (isDivergent) {
      Value staying = intersect(getActive(), getVector(condition));
      forwarded.push_back(staying);
      llvm::append_range(forwarded,
                         blend(branchMask, flatten(arguments, op.getResults()),
                               extra.drop_front()));
      repeats = b.any(staying);
    } else {
      repeats = getUniform(condition);
      if (failures)
        repeats = intersect(b.any(getActive()), repeats);
    }
    scf::ConditionOp::create(b, repeats, forwarded);
  };
  auto emitAfter = [&](OpBuilder &, Location, ValueRange flat) {
    ValueRange extra = emitRegion(*op.getAfterBody(), flat);
    Values next =
        flatten(op.getYieldOp().getResults(), op.getBeforeArguments());
    llvm::append_range(next, extra);
    scf::YieldOp::create(b, next);
  };
  auto loop = scf::WhileOp::create(b, types, initial, emitBefore, emitAfter);
  unflatten(op.getResults(), loop.getResults().drop_front(firstResult));
}

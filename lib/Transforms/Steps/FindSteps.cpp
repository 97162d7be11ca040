//===- FindSteps.cpp - Joins a reduction with its two ends ----------------===//

#include "Transforms/Steps/Steps.h"

#include "Analysis/MayFail.h"
#include "Analysis/ViewSources.h"
#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "Transforms/Steps/Accumulator.h"
#include "Transforms/Vectorize/VectorPlan.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

/// How far an op may move, which keeps the search linear.
static constexpr int kMaxDistance = 400;

SmallVector<LinalgOp, 3> Step::getOps() const {
  SmallVector<LinalgOp, 3> ops = {init, main, finish};
  llvm::erase_if(ops, [](LinalgOp op) { return !op; });
  return ops;
}

std::string Step::describe() const {
  LinalgOp op = main;
  std::string text = op.getNumReductionLoops() == 0 ? "elementwise"
                     : matchProduct(op)             ? "contraction"
                                                    : "reduction";
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges()))
    text += (loop == 0 ? " " : "x") +
            (ShapedType::isDynamic(extent) ? "?" : std::to_string(extent));
  return finish ? text + " + elementwise" : text;
}

void kin::explainStep(Location loc, const Twine &message,
                      ArrayRef<LinalgOp> ops) {
  InFlightDiagnostic remark = emitRemark(loc, message);
  for (LinalgOp op : ops)
    if (op.getLoc() != loc)
      remark.attachNote(op.getLoc()) << "this op is part of it";
}

static bool isLinear(AffineMap map) {
  return map.getNumSymbols() == 0 &&
         llvm::all_of(map.getResults(), [](AffineExpr index) {
           return index.isPureAffine() &&
                  !index
                       .walk([](AffineExpr part) {
                         return part.getKind() == AffineExprKind::Add ||
                                        part.getKind() == AffineExprKind::Mul ||
                                        !isa<AffineBinaryOpExpr>(part)
                                    ? WalkResult::advance()
                                    : WalkResult::interrupt();
                       })
                       .wasInterrupted();
         });
}

/// Whether the parallel loops, and only those, step through `output` apart.
static bool isIndexedByParallelLoops(LinalgOp op, OpOperand &output) {
  SmallVector<bool> steps(op.getNumLoops());
  for (AffineExpr index : op.getMatchingIndexingMap(&output).getResults()) {
    int count = 0;
    for (auto [loop, isStepped] : llvm::enumerate(steps))
      if (index.isFunctionOfDim(loop))
        count += std::exchange(isStepped, true) ? 2 : 1;
    if (count > 1)
      return false;
  }
  return llvm::equal(steps, llvm::map_range(op.getIteratorTypesArray(),
                                            linalg::isParallelIterator));
}

bool kin::canGenerate(LinalgOp op) {
  auto isPlain = [](Type type) {
    auto array = dyn_cast<MemRefType>(type);
    return array ? array.isStrided() && !array.getMemorySpace() &&
                       isLaneType(array.getElementType()) &&
                       !llvm::is_contained(array.getShape(), 0)
                 : isLaneType(type);
  };
  return op.getNumDpsInits() > 0 && !mayFail(*op.getBlock()) &&
         llvm::all_of(op->getOperandTypes(), isPlain) &&
         llvm::all_of(op.getIndexingMapsArray(), isLinear) &&
         llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &output) {
           return isIndexedByParallelLoops(op, output);
         });
}

Values kin::getArrays(LinalgOp op) {
  Values arrays = getInputs(op);
  llvm::erase_if(arrays, [](Value value) {
    return !isa<BaseMemRefType>(value.getType());
  });
  return arrays;
}

static bool anyOverlap(ValueRange first, ValueRange second) {
  return llvm::any_of(first, [&](Value left) {
    return llvm::any_of(second,
                        [&](Value right) { return mayOverlap(left, right); });
  });
}

bool kin::canSink(ArrayRef<LinalgOp> ops, Operation *target) {
  Values arrays, outputs;
  for (LinalgOp op : ops) {
    llvm::append_range(arrays, getArrays(op));
    llvm::append_range(outputs, op.getDpsInits());
  }
  auto conflicts = [&](const MemoryEffects::EffectInstance &effect) {
    if (isa<MemoryEffects::Allocate>(effect.getEffect()))
      return false;
    Value array = effect.getValue();
    return !array || !isa<BaseMemRefType>(array.getType()) ||
           anyOverlap(array, isa<MemoryEffects::Read>(effect.getEffect())
                                 ? outputs
                                 : arrays);
  };
  int distance = 0;
  for (Operation *other = ops.back()->getNextNode(); other != target;
       other = other->getNextNode()) {
    if (isa<CheckOp>(other) && llvm::all_of(outputs, isLocalAllocation))
      continue;
    auto effects = getEffectsRecursively(other);
    if (++distance > kMaxDistance || !effects ||
        llvm::any_of(*effects, conflicts))
      return false;
  }
  return true;
}

/// Whether `op` treats each element of `operand` by itself, and all of them.
static bool isElementwiseOn(LinalgOp op, OpOperand &operand) {
  return op.getNumReductionLoops() == 0 &&
         op.getMatchingIndexingMap(&operand).isPermutation();
}

/// Whether `op` reduces into every element of its only output.
static bool reducesIntoWhole(LinalgOp op) {
  if (op.getNumReductionLoops() == 0 || op.getNumDpsInits() != 1)
    return false;
  OpOperand *output = op.getDpsInitOperand(0);
  return llvm::all_of_zip(
      op.getMatchingIndexingMap(output).getResults(), op.getShape(output),
      [](AffineExpr index, int64_t size) {
        return isa<AffineDimExpr>(index) || (index == 0 && size == 1);
      });
}

static bool haveOneRoot(Value first, Value second) {
  return getUnderlyingArray(first) == getUnderlyingArray(second);
}

static bool canInitialize(LinalgOp init, LinalgOp main) {
  Value totals = main.getDpsInits()[0];
  OpOperand *output = init.getDpsInitOperand(0);
  return init.getNumDpsInits() == 1 && output->get() == totals &&
         isElementwiseOn(init, *output) &&
         !init.payloadUsesValueFromOperand(output) &&
         llvm::count(init->getOperands(), totals) == 1 &&
         llvm::none_of(concatValues(getArrays(init), getArrays(main)),
                       [&](Value array) {
                         return array != totals && haveOneRoot(array, totals);
                       }) &&
         canSink(init, main);
}

OpOperand *kin::findTotals(LinalgOp main, LinalgOp finish) {
  OpOperand *found = nullptr;
  for (OpOperand &operand : finish->getOpOperands()) {
    if (operand.get() != main.getDpsInits()[0])
      continue;
    if (!isElementwiseOn(finish, operand) ||
        (found && finish.getMatchingIndexingMap(found) !=
                      finish.getMatchingIndexingMap(&operand)))
      return nullptr;
    found = &operand;
  }
  return found;
}

static bool canFinish(Step step, LinalgOp finish) {
  Value totals = step.main.getDpsInits()[0];
  if (!findTotals(step.main, finish) ||
      llvm::is_contained(getCapturedValues(finish->getRegions()), totals))
    return false;
  // What an op reads never overlaps what it writes.
  bool isInPlace = llvm::is_contained(finish.getDpsInits(), totals);
  for (Value array : getArrays(finish))
    if (array != totals &&
        (isInPlace ? haveOneRoot(array, totals) : mayOverlap(array, totals)))
      return false;
  Values written = finish.getDpsInits();
  llvm::erase(written, totals);
  return canSink(step.getOps(), finish) &&
         llvm::none_of(step.getOps(), [&](LinalgOp op) {
           return anyOverlap(written, getArrays(op));
         });
}

bool kin::areTotalsSeen(Step step) {
  Value totals = step.main.getDpsInits()[0];
  if (!step.finish)
    return true;
  if (llvm::is_contained(step.finish.getDpsInits(), totals))
    return false;
  // A layout is a view of its allocation, and its only one.
  if (auto layout = totals.getDefiningOp<memref::TransposeOp>();
      !(layout ? layout->hasAttr(KinDialect::kTemporaryAttrName)
               : totals.getDefiningOp<memref::AllocOp>() != nullptr))
    return true;
  return !step.init || llvm::any_of(totals.getUsers(), [&](Operation *user) {
    return !isa<memref::DeallocOp, memref::DimOp>(user) &&
           !llvm::is_contained(step.getOps(), dyn_cast<LinalgOp>(user));
  });
}

SmallVector<Step> kin::findSteps(ArrayRef<LinalgOp> ops) {
  DenseSet<Operation *> isFree(llvm::from_range, ops);
  SmallVector<Step> steps;
  for (LinalgOp main : ops) {
    if (!reducesIntoWhole(main))
      continue;
    Step &step = steps.emplace_back(Step{main});
    isFree.erase(main);
    LinalgOp before, after;
    for (Operation *user : main.getDpsInits()[0].getUsers()) {
      if (!isFree.contains(user))
        continue;
      bool isEarlier = user->isBeforeInBlock(main);
      LinalgOp &nearest = isEarlier ? before : after;
      if (!nearest || nearest->isBeforeInBlock(user) == isEarlier)
        nearest = cast<LinalgOp>(user);
    }
    if (before && canInitialize(before, main)) {
      step.init = before;
      before->moveBefore(main);
    }
    if (after && canFinish(step, after))
      step.finish = after;
    for (LinalgOp op : step.getOps()) {
      isFree.erase(op);
      if (step.finish && op != step.finish)
        op->moveBefore(step.finish);
    }
  }
  for (LinalgOp op : ops)
    if (isFree.contains(op))
      steps.push_back({op});
  llvm::sort(steps, [](Step left, Step right) {
    return left.main->isBeforeInBlock(right.main);
  });
  return steps;
}

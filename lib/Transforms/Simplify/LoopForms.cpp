//===- LoopForms.cpp - Loops in forms that suit analysis ------------------===//

#include "Transforms/Simplify/LoopForms.h"

#include "Analysis/Cost.h"
#include "Analysis/LoopAccesses.h"
#include "Analysis/MayFail.h"
#include "Analysis/Ranges.h"
#include "Codegen/HostCode.h"
#include "Codegen/ParallelLoops.h"
#include "Corrections/Corrections.h"
#include "Transforms/Simplify/Simplify.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::kin;

static constexpr int64_t kMaxSpeculatedCost = 6;
static constexpr uint64_t kMaxUnrolledTrips = 4;
static constexpr int64_t kMaxUnrolledCost = 400;

/// Lets a branch that only chooses among integers become selects, which range
/// analysis can see through.
static LogicalResult speculate(scf::IfOp op, PatternRewriter &rewriter) {
  if (op.getNumResults() == 0 ||
      !llvm::all_of(op.getResults(), getIntegerWidth))
    return failure();
  SmallVector<Operation *> ops;
  int64_t cost = 0;
  for (Block *block : {op.thenBlock(), op.elseBlock()}) {
    for (Operation &inner : block->without_terminator()) {
      if (!isSafeToSpeculate(&inner) ||
          (cost += estimateCost(&inner)) > kMaxSpeculatedCost)
        return failure();
      ops.push_back(&inner);
    }
  }
  for (Operation *inner : ops)
    rewriter.moveOpBefore(inner, op);
  if (!ops.empty())
    rewriter.modifyOpInPlace(op, [] {});
  return success(!ops.empty());
}

/// Python's integers go to `index` and back for each subscript.
static LogicalResult dropRoundTrip(arith::IndexCastOp op,
                                   PatternRewriter &rewriter) {
  auto first = op.getIn().getDefiningOp<arith::IndexCastOp>();
  if (!first || first.getIn().getType() != op.getType() ||
      getIntegerWidth(first) != IndexType::kInternalStorageBitWidth ||
      !getIntegerWidth(op))
    return failure();
  rewriter.replaceOp(op, first.getIn());
  return success();
}

static LogicalResult divideByShifting(arith::FloorDivSIOp op,
                                      PatternRewriter &rewriter) {
  APInt divisor;
  if (!matchPattern(op.getRhs(), m_ConstantInt(&divisor)) ||
      !divisor.isPowerOf2() || divisor.isNegative())
    return failure();
  Value count =
      Emitter(op.getLoc(), rewriter).integer(op.getType(), divisor.logBase2());
  rewriter.replaceOpWithNewOp<arith::ShRSIOp>(op, op.getLhs(), count);
  return success();
}

/// Finds the minimum or maximum in a select, so that it can be a reduction.
static LogicalResult matchExtreme(arith::SelectOp op,
                                  PatternRewriter &rewriter) {
  using Predicate = arith::CmpIPredicate;
  auto test = op.getCondition().getDefiningOp<arith::CmpIOp>();
  Value first = op.getTrueValue(), second = op.getFalseValue();
  if (!test || test.getPredicate() <= Predicate::ne ||
      !std::ranges::is_permutation(Values(test->getOperands()),
                                   Values{first, second}))
    return failure();
  bool isLess = llvm::is_contained(
      {Predicate::slt, Predicate::sle, Predicate::ult, Predicate::ule},
      test.getPredicate());
  bool isMin = isLess == (test.getLhs() == first);
  using Kind = arith::AtomicRMWKind;
  Kind kind = test.getPredicate() >= Predicate::ult
                  ? (isMin ? Kind::minu : Kind::maxu)
                  : (isMin ? Kind::mins : Kind::maxs);
  rewriter.replaceOp(
      op, arith::getReductionOp(kind, rewriter, op.getLoc(), first, second));
  return success();
}

/// Gives a loop over integers a counter of type `index`.
static LogicalResult countInIndex(scf::ForOp loop, PatternRewriter &rewriter) {
  Value counter = loop.getInductionVar();
  Type type = counter.getType();
  if (type.isIndex() || !getIntegerWidth(counter) || loop.getUnsignedCmp())
    return failure();
  Emitter b(loop.getLoc(), rewriter);
  rewriter.modifyOpInPlace(loop, [&] {
    for (OpOperand &bound :
         loop->getOpOperands().take_front(loop.getNumControlOperands()))
      bound.set(b.castInteger(bound.get(), b.getIndexType()));
    counter.setType(b.getIndexType());
  });
  b.setInsertionPointToStart(loop.getBody());
  Value narrow = arith::IndexCastOp::create(b, type, counter);
  rewriter.replaceAllUsesExcept(counter, narrow, narrow.getDefiningOp());
  return success();
}

/// Replaces a variable such as `k` in `out[k] = x; k += 2` by a formula.
static LogicalResult substituteInduction(scf::ForOp loop,
                                         PatternRewriter &rewriter) {
  if (!hasSignedIndex(loop) || !isOneInteger(loop.getStep()))
    return failure();
  for (auto [variable, next, first] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues(),
                       loop.getInitArgs())) {
    auto sum = next.getDefiningOp<arith::AddIOp>();
    if (!sum || !getIntegerWidth(variable) || sum.getLhs() != variable ||
        !isDefinedOutside(sum.getRhs(), loop))
      continue;
    Emitter b(loop.getLoc(), rewriter);
    b.setInsertionPointToStart(loop.getBody());
    Value trip = b.sub(loop.getInductionVar(), loop.getLowerBound());
    Value travelled =
        b.mul(b.castInteger(trip, variable.getType()), sum.getRhs());
    Value now = b.add(first, travelled);

    // The variable stays, as one that never changes.
    b.setInsertionPoint(loop);
    Value trips =
        b.castInteger(b.sub(b.max(loop.getLowerBound(), loop.getUpperBound()),
                            loop.getLowerBound()),
                      variable.getType());
    unsigned number = variable.getArgNumber() - 1;
    rewriter.replaceAllUsesWith(loop.getResult(number),
                                b.add(first, b.mul(trips, sum.getRhs())));
    rewriter.replaceAllUsesWith(variable, now);
    Operation *yield = loop.getBody()->getTerminator();
    rewriter.modifyOpInPlace(yield,
                             [&] { yield->setOperand(number, variable); });
    return success();
  }
  return failure();
}

/// Drops the variables that a loop only passes from each trip to the next.
static LogicalResult dropUnchanged(scf::ForOp loop, PatternRewriter &rewriter) {
  for (auto [number, variable] : llvm::enumerate(loop.getRegionIterArgs())) {
    if (loop.getYieldedValues()[number] != variable)
      continue;
    Values initial = loop.getInitArgs();
    Value value = initial[number];
    initial.erase(initial.begin() + number);
    auto shorter = scf::ForOp::create(
        rewriter, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
        loop.getStep(), initial,
        [](OpBuilder &, Location, Value, ValueRange) {}, loop.getUnsignedCmp());
    shorter->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
    Values arguments(shorter.getBody()->getArguments());
    arguments.insert(arguments.begin() + number + 1, value);
    Operation *yield = loop.getBody()->getTerminator();
    rewriter.modifyOpInPlace(yield, [&] { yield->eraseOperand(number); });
    rewriter.mergeBlocks(loop.getBody(), shorter.getBody(), arguments);
    Values results = shorter.getResults();
    results.insert(results.begin() + number, value);
    rewriter.replaceOp(loop, results);
    return success();
  }
  return failure();
}

/// Whether `value` is a loop's variable, or `depth` ops or fewer away from one.
static bool isNearVariable(Value value, unsigned depth = 2) {
  if (Operation *op = value.getDefiningOp())
    return depth > 0 && llvm::any_of(op->getOperands(), [&](Value operand) {
             return isNearVariable(operand, depth - 1);
           });
  auto loop = dyn_cast<scf::ForOp>(value.getParentBlock()->getParentOp());
  return loop && value != loop.getInductionVar();
}

/// `min(min(x, a), b)` is `min(x, min(a, b))`, which waits less for a loop's
/// variable `x`.
template <typename Op>
static LogicalResult shortenRecurrence(Op outer, PatternRewriter &rewriter) {
  for (unsigned side : {0, 1}) {
    auto inner = outer->getOperand(side).template getDefiningOp<Op>();
    Value other = outer->getOperand(1 - side);
    if (!inner || !inner->hasOneUse() ||
        inner->getBlock() != outer->getBlock() || isNearVariable(other))
      continue;
    Value late = inner.getLhs(), early = inner.getRhs();
    if (!isNearVariable(late))
      std::swap(late, early);
    if (!isNearVariable(late) || isNearVariable(early))
      continue;
    rewriter.replaceOpWithNewOp<Op>(
        outer, late, Op::create(rewriter, inner.getLoc(), early, other));
    return success();
  }
  return failure();
}

FrozenRewritePatternSet kin::getLoopPatterns(MLIRContext *context) {
  RewritePatternSet patterns(context);
  populateVettedCanonicalizations(patterns);
  // In a split kernel, such a region keeps one item's update in one piece.
  std::erase_if(patterns.getNativePatterns(), [](const auto &pattern) {
    return pattern->getRootKind() ==
           OperationName(scf::ExecuteRegionOp::getOperationName(),
                         pattern->getContext());
  });
  populateElementAccessFolds(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  populateAffineToStdConversionPatterns(patterns);
  patterns.add(speculate);
  patterns.add(dropRoundTrip);
  patterns.add(divideByShifting);
  patterns.add(matchExtreme);
  patterns.add(shortenRecurrence<arith::MinSIOp>);
  patterns.add(shortenRecurrence<arith::MaxSIOp>);
  patterns.add(countInIndex);
  patterns.add(substituteInduction);
  patterns.add(dropUnchanged);
  return withFolds(std::move(patterns));
}

void kin::simplifyFunction(Operation *function,
                           const FrozenRewritePatternSet &patterns) {
  rewriteGreedily(function, patterns);
  IRRewriter rewriter(function->getContext());
  DominanceInfo dominance(function);
  eliminateCommonSubExpressions(rewriter, dominance, function);
}

bool kin::unrollIfSmall(scf::ForOp loop) {
  std::optional<uint64_t> trips = getConstantTrips(loop);
  if (!trips || *trips > kMaxUnrolledTrips ||
      containsOp<LoopLikeOpInterface, memref::AllocaOp>(*loop.getBody()) ||
      static_cast<int64_t>(*trips) * estimateCost(*loop.getBody()) >
          kMaxUnrolledCost)
    return false;
  unroll(loop, *trips);
  return true;
}

/// A test before the loop may branch on what is hoisted, and so on poison that
/// a check or a branch in the loop would have kept away.
static bool mayGivePoison(Operation *op) {
  return isa<arith::FPToSIOp, arith::FPToUIOp>(op) ||
         (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op) &&
          !matchPattern(op->getOperand(1), m_Constant()));
}

void kin::hoistInvariants(Operation *loop) {
  // Another CPU may round a float differently.
  bool staysOnCPU = !loop->hasAttr(cpu::CPUDialect::kHardwareAttrName);
  loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != loop && op->hasAttr(cpu::CPUDialect::kHardwareAttrName))
      return WalkResult::skip();
    // A linalg op's counter has no operand that would keep it there.
    if (op->getNumResults() == 0 || !isSafeToSpeculate(op) ||
        mayGivePoison(op) || isa<linalg::IndexOp>(op) ||
        (!staysOnCPU && isa<FloatType>(op->getResultTypes().front())) ||
        !llvm::all_of(op->getOperands(), [&](Value operand) {
          return isDefinedOutside(operand, loop);
        }))
      return WalkResult::advance();
    if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
      op->setAttr(flags.getIntegerOverflowAttrName(),
                  arith::IntegerOverflowFlagsAttr::get(
                      op->getContext(), arith::IntegerOverflowFlags::none));
    op->moveBefore(loop);
    return WalkResult::skip();
  });
}

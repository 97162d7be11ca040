//===- SCF.cpp - The scf dialect to branches ------------------------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Emitter.h"
#include "Codegen/TypeSizes.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"

using namespace mlir;
using namespace mlir::kin;

static APInt getLowest(scf::ForOp loop) {
  unsigned width = getBitWidth(loop.getStep().getType());
  return loop.getUnsignedCmp() ? APInt::getZero(width)
                               : APInt::getSignedMinValue(width);
}

static Emitter::Predicate getBelow(scf::ForOp loop) {
  return loop.getUnsignedCmp() ? Emitter::Predicate::ult
                               : Emitter::Predicate::slt;
}

bool kin::mayStepOverflow(scf::ForOp loop) {
  APInt end, step;
  if (!matchPattern(loop.getStep(), m_ConstantInt(&step)))
    return true;
  if (!matchPattern(loop.getUpperBound(), m_ConstantInt(&end)))
    return !step.isOne();
  // Less the lowest number, signed ones are in the order of unsigned ones.
  bool overflows = false;
  (void)(end - getLowest(loop)).uadd_ov(step - 1, overflows);
  return overflows;
}

Value kin::emitHasNextTrip(Emitter &b, scf::ForOp loop, Value counter) {
  Value end = loop.getUpperBound(), step = loop.getStep();
  Value lowest = arith::ConstantOp::create(
      b, b.getIntegerAttr(step.getType(), getLowest(loop)));
  Value isShort = b.compare(getBelow(loop), end, b.add(step, lowest));
  return b.compare(getBelow(loop), counter,
                   b.select(isShort, lowest, b.sub(end, step)));
}

std::optional<uint64_t> kin::getConstantTrips(scf::ForOp loop) {
  APInt begin, end, step;
  if (!matchPattern(loop.getLowerBound(), m_ConstantInt(&begin)) ||
      !matchPattern(loop.getUpperBound(), m_ConstantInt(&end)) ||
      !matchPattern(loop.getStep(), m_ConstantInt(&step)) ||
      !step.isStrictlyPositive())
    return std::nullopt;
  if (!arith::applyCmpPredicate(getBelow(loop), begin, end))
    return 0;
  return ((end - begin - 1).udiv(step) + 1).getLimitedValue();
}

/// Moves what follows `op` to a new block, which takes `op`'s results.
static Block *splitAfter(PatternRewriter &rewriter, Operation *op) {
  Block *rest =
      rewriter.splitBlock(op->getBlock(), std::next(op->getIterator()));
  Block *join = rewriter.createBlock(
      rest, op->getResultTypes(),
      SmallVector<Location>(op->getNumResults(), op->getLoc()));
  cf::BranchOp::create(rewriter, op->getLoc(), rest);
  return join;
}

/// Upstream adds the step before it compares, so a counter that wraps around
/// goes on.
static LogicalResult lowerLoop(scf::ForOp loop, PatternRewriter &rewriter) {
  if (!mayStepOverflow(loop))
    return rewriter.notifyMatchFailure(loop, "its counter cannot wrap");
  Block *exit = splitAfter(rewriter, loop), *body = &loop.getRegion().front();
  Emitter b(loop.getLoc(), rewriter);
  auto branch = [&](Value enters, Value counter, ValueRange carried) {
    Values arguments = {counter};
    llvm::append_range(arguments, carried);
    return cf::CondBranchOp::create(b, enters, body, arguments, exit, carried);
  };

  Operation *yield = loop.getRegion().back().getTerminator();
  Value counter = body->getArgument(0);
  b.setInsertionPoint(yield);
  Value next = arith::AddIOp::create(b, counter, loop.getStep(),
                                     loop.getUnsignedCmp()
                                         ? arith::IntegerOverflowFlags::nuw
                                         : arith::IntegerOverflowFlags::nsw);
  Operation *latch =
      branch(emitHasNextTrip(b, loop, counter), next, yield->getOperands());
  for (NamedAttribute attr : loop->getDiscardableAttrs())
    if (isa<LLVM::LoopAnnotationAttr>(attr.getValue()))
      latch->setAttr(attr.getName(), attr.getValue());
  rewriter.eraseOp(yield);

  b.setInsertionPointAfter(loop);
  branch(b.compare(getBelow(loop), loop.getLowerBound(), loop.getUpperBound()),
         loop.getLowerBound(), loop.getInitArgs());
  rewriter.inlineRegionBefore(loop.getRegion(), exit);
  rewriter.replaceOp(loop, exit->getArguments());
  return success();
}

/// Upstream compares only 32 bits.
static LogicalResult lowerSwitch(scf::IndexSwitchOp op,
                                 PatternRewriter &rewriter) {
  Block *join = splitAfter(rewriter, op);
  auto takeRegion = [&](Region &region) {
    Block *entry = &region.front();
    Operation *yield = region.back().getTerminator();
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<cf::BranchOp>(yield, join,
                                              yield->getOperands());
    rewriter.inlineRegionBefore(region, join);
    return entry;
  };
  SmallVector<Block *> targets =
      llvm::map_to_vector(op.getCaseRegions(), takeRegion);
  Block *otherwise = takeRegion(op.getDefaultRegion());
  SmallVector<APInt> cases = llvm::map_to_vector(
      op.getCases(), [](int64_t n) { return APInt(64, n, /*isSigned=*/true); });

  Emitter b(op.getLoc(), rewriter);
  b.setInsertionPointAfter(op);
  Value flag = arith::IndexCastOp::create(b, b.getI64Type(), op.getArg());
  cf::SwitchOp::create(b, flag, otherwise, ValueRange(), cases, targets,
                       SmallVector<ValueRange>(targets.size()));
  rewriter.replaceOp(op, join->getArguments());
  return success();
}

LogicalResult
kin::lowerToBranches(Operation *root,
                     function_ref<bool(Operation *)> shouldLower) {
  RewritePatternSet patterns(root->getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  patterns.add(lowerLoop, /*benefit=*/2);
  patterns.add(lowerSwitch, /*benefit=*/2);
  return convertSelected(root, std::move(patterns), shouldLower);
}

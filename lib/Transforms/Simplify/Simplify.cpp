//===- Simplify.cpp - Scalar code in a few plain forms --------------------===//

#include "Transforms/Simplify/Simplify.h"

#include "Codegen/Complex/ComplexToReal.h"
#include "Codegen/Emitter.h"
#include "Corrections/Corrections.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::kin;

void kin::simplifyScalarCode(Operation *function) {
  expandComplexOps(function);
  // An affine op that cannot be lowered here only stops vectorization.
  (void)lowerAffine(function);

  MLIRContext *context = function->getContext();
  RewritePatternSet folds(context);
  populateElementAccessFolds(folds);
  affine::populateAffineExpandIndexOpsPatterns(folds);
  populateAffineToStdConversionPatterns(folds);
  arith::populateCeilFloorDivExpandOpsPatterns(folds);
  CheckOp::getCanonicalizationPatterns(folds, context);
  memref::AllocaOp::getCanonicalizationPatterns(folds, context);
  rewriteGreedily(function, withFolds(std::move(folds)));
}

void kin::rewriteAsWhile(scf::ForOp loop) {
  Emitter b(loop);
  auto isBelowEnd = [&](Value counter) {
    return b.compare(loop.getUnsignedCmp() ? Emitter::Predicate::ult
                                           : Emitter::Predicate::slt,
                     counter, loop.getUpperBound());
  };
  Values initial = {loop.getLowerBound()};
  llvm::append_range(initial, loop.getInitArgs());
  SmallVector<Type> types(ValueRange(initial).getTypes());
  // If the counter may wrap, comparing it with the end is not enough. Each trip
  // then works out whether there is another, and passes that on.
  bool carriesCondition = mayStepOverflow(loop);
  if (carriesCondition)
    initial.push_back(isBelowEnd(loop.getLowerBound()));
  auto replacement = scf::WhileOp::create(
      b, types, initial,
      [&](OpBuilder &, Location, ValueRange carried) {
        scf::ConditionOp::create(
            b, carriesCondition ? carried.back() : isBelowEnd(carried.front()),
            carried.take_front(types.size()));
      },
      nullptr);

  Block &after = *replacement.getAfterBody();
  Operation *yield = loop.getBody()->getTerminator();
  IRRewriter(loop).mergeBlocks(loop.getBody(), &after, after.getArguments());
  b.setInsertionPoint(yield);
  Value counter = after.getArgument(0);
  yield->insertOperands(0, b.add(counter, loop.getStep()));
  if (carriesCondition)
    yield->insertOperands(types.size(), emitHasNextTrip(b, loop, counter));
  loop.replaceAllUsesWith(replacement.getResults().drop_front());
  loop.erase();
}

void kin::unroll(scf::ForOp loop, uint64_t trips) {
  Emitter b(loop);
  Values carried = loop.getInitArgs();
  Value counter = loop.getLowerBound();
  for (uint64_t trip = 0; trip < trips; ++trip) {
    IRMapping mapping;
    carried.insert(carried.begin(), counter);
    carried = b.cloneBlock(*loop.getBody(), carried, mapping);
    counter = b.add(counter, loop.getStep());
  }
  loop.replaceAllUsesWith(carried);
  loop.erase();
}

static Values emitCasesFrom(Emitter &b, scf::IndexSwitchOp op, unsigned first) {
  auto emitCase = [&](Block &block) {
    IRMapping mapping;
    return b.cloneBlock(block, {}, mapping);
  };
  if (first == op.getNumCases())
    return emitCase(op.getDefaultBlock());
  return b.ifElse(
      b.equal(op.getArg(), op.getCases()[first]),
      [&] { return emitCase(op.getCaseBlock(first)); },
      [&] { return emitCasesFrom(b, op, first + 1); });
}

void kin::rewriteAsIfs(scf::IndexSwitchOp op) {
  Emitter b(op);
  op.replaceAllUsesWith(emitCasesFrom(b, op, 0));
  op.erase();
}

//===- Simplify.cpp - Scalar code in the forms that lanes know ------------===//

#include "Conversion/Vectorize/Simplify.h"

#include "Conversion/Common/Emitter.h"
#include "Conversion/ComplexToReal/ComplexToReal.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::kin;

void kin::simplifyScalarCode(Operation *function) {
  expandComplexOps(function);

  MLIRContext *context = function->getContext();
  RewritePatternSet folds(context);
  memref::populateFoldMemRefAliasOpPatterns(folds);
  affine::populateAffineExpandIndexOpsPatterns(folds);
  populateAffineToStdConversionPatterns(folds);
  arith::populateCeilFloorDivExpandOpsPatterns(folds);
  CheckOp::getCanonicalizationPatterns(folds, context);
  memref::AllocaOp::getCanonicalizationPatterns(folds, context);
  // It need not converge: what is left only keeps the body scalar.
  (void)applyPatternsGreedily(function, std::move(folds));
}

void kin::rewriteAsWhile(scf::ForOp loop) {
  Emitter b(loop);
  Values initial = {loop.getLowerBound()};
  llvm::append_range(initial, loop.getInitArgs());
  auto replacement = scf::WhileOp::create(
      b, ValueRange(initial).getTypes(), initial,
      [&](OpBuilder &, Location, ValueRange carried) {
        auto below = loop.getUnsignedCmp() ? Emitter::Predicate::ult
                                           : Emitter::Predicate::slt;
        scf::ConditionOp::create(
            b, b.compare(below, carried[0], loop.getUpperBound()), carried);
      },
      nullptr);

  Block &after = *replacement.getAfterBody();
  Operation *yield = loop.getBody()->getTerminator();
  IRRewriter(loop).mergeBlocks(loop.getBody(), &after, after.getArguments());
  b.setInsertionPoint(yield);
  yield->insertOperands(0, b.add(after.getArgument(0), loop.getStep()));
  loop.replaceAllUsesWith(replacement.getResults().drop_front());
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

//===- ParallelLoops.cpp - Helpers for parallel loops ---------------------===//

#include "Codegen/ParallelLoops.h"

#include "Codegen/Captures.h"
#include "Codegen/HostCode.h"
#include "Dispatch/Sites.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::kin;

Values kin::countTrips(Emitter &b, scf::ParallelOp loop,
                       const IRMapping &mapping) {
  Values begins = lookupAll(mapping, loop.getLowerBound());
  Values ends = lookupAll(mapping, loop.getUpperBound());
  Values steps = lookupAll(mapping, loop.getStep()), counts;
  for (auto [begin, end, step] : llvm::zip_equal(begins, ends, steps))
    // The step has been checked only if the range is not empty.
    counts.push_back(
        b.ceilDiv(b.sub(b.max(begin, end), begin), b.max(step, b.index(1))));
  return counts;
}

LogicalResult kin::expandForall(scf::ForallOp op) {
  if (!op.getOutputs().empty())
    return success();
  IRRewriter rewriter(op);
  if (op.getRank() > 0)
    return scf::forallToParallelLoop(rewriter, op);
  // An `scf.parallel` needs a dimension; with none, the body runs once.
  scf::promote(rewriter, op);
  return success();
}

scf::ForOp kin::serialize(scf::ParallelOp loop) {
  Emitter b(loop);
  auto emitBody = [&](OpBuilder &, Location, ValueRange position,
                      ValueRange totals) {
    IRMapping mapping;
    Values terms = b.cloneBlock(*loop.getBody(), position, mapping);
    for (auto [term, total, combiner] : llvm::zip_equal(
             terms, totals, loop.getBody()->getTerminator()->getRegions()))
      term = b.cloneBlock(combiner.front(), {total, term}, mapping).front();
    return terms;
  };
  scf::LoopNest nest = scf::buildLoopNest(
      b, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      loop.getStep(), loop.getInitVals(), emitBody);
  loop.replaceAllUsesWith(nest.results);
  loop.erase();
  return nest.loops.front();
}

scf::IfOp kin::duplicateInBranch(Operation *loop, Value condition) {
  Emitter b(loop);
  auto branch = scf::IfOp::create(b, loop->getResultTypes(), condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  loop->replaceAllUsesWith(branch);
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(b, b.clone(*loop)->getResults());
  b.setInsertionPointToEnd(branch.thenBlock());
  loop->moveBefore(scf::YieldOp::create(b, loop->getResults()));
  return branch;
}

void kin::keepRolled(Operation *loop) {
  MLIRContext *context = loop->getContext();
  BoolAttr yes = BoolAttr::get(context, true);
  loop->setAttr(
      LLVM::LoopAnnotationAttr::getMnemonic(),
      LLVM::LoopAnnotationAttr::get(
          context, {},
          LLVM::LoopVectorizeAttr::get(context, yes, {}, {}, {}, {}, {}, {}),
          {}, LLVM::LoopUnrollAttr::get(context, yes, {}, {}, {}, {}, {}, {}),
          {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}));
}

Operation *kin::emitSimd(Emitter &b, Value count, std::optional<int64_t> width,
                         function_ref<void(Value)> body) {
  auto simd = cpu::SimdOp::create(b, b.index(0), count);
  if (width)
    simd.setLanes(width);
  keepRolled(simd);
  OpBuilder::InsertionGuard guard(b);
  body(addBlock(b, simd.getRegion(), b.getIndexType()).getArgument(0));
  cpu::YieldOp::create(b);
  addBlock(b, simd.getOnFailure(), b.getIndexType());
  cpu::YieldOp::create(b);
  return simd;
}

bool kin::isPrange(Operation *op) {
  return op->hasAttr(KinDialect::kPrangeAttrName);
}

bool kin::isElementLoop(Operation *op) {
  return isa<DispatchSite, cpu::GroupsOp, cpu::SimdOp>(op) ||
         (isa<scf::ParallelOp>(op) && !isPrange(op));
}

bool kin::isOwnLoop(Operation *op) {
  if (!isa<scf::ForOp, scf::ParallelOp, scf::WhileOp>(op))
    return false;
  for (; op; op = op->getParentOp())
    if (isElementLoop(op) || op->hasAttr(KinDialect::kSettledAttrName))
      return false;
  return true;
}

bool kin::hasOwnLoops(Operation *function) {
  return containsOpIf(*function, isOwnLoop);
}

SetVector<Operation *>
kin::findCallees(const SymbolTable &symbols,
                 function_ref<bool(Operation *)> isCaller) {
  SetVector<Operation *> callees;
  auto addCallees = [&](Operation *root) {
    forEachSymbolUse(root, [&](StringAttr name) {
      if (Operation *callee = symbols.lookup(name))
        callees.insert(callee);
    });
  };
  symbols.getOp()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isCaller(op))
      return WalkResult::advance();
    addCallees(op);
    return WalkResult::skip();
  });
  for (size_t next = 0; next < callees.size();)
    addCallees(callees[next++]);
  return callees;
}

//===- ParallelLoops.cpp - Helpers for scf.parallel -----------------------===//

#include "Codegen/ParallelLoops.h"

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

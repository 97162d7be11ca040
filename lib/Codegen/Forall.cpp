//===- Forall.cpp - scf.forall as scf.parallel ----------------------------===//

#include "Codegen/Forall.h"

#include "mlir/Dialect/SCF/Transforms/Transforms.h"

using namespace mlir;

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

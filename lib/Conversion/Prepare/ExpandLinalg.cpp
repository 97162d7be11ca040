//===- ExpandLinalg.cpp - Linalg ops to checked loops ---------------------===//

#include "Conversion/Prepare/Expansions.h"

#include "Conversion/Common/Checks.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::kin;

/// Below this many iterations, threads cannot repay the code that they need.
static constexpr int64_t kFewestParallelIterations = 4096;

static void checkShapes(linalg::LinalgOp op) {
  Emitter b(op);
  Values extents, first, last;
  Value isEmpty = b.boolean(false);
  for (Range range : op.createLoopRanges(b, op.getLoc())) {
    Value extent = getValueOrCreateConstantIndexOp(b, op.getLoc(), range.size);
    extents.push_back(extent);
    first.push_back(b.index(0));
    last.push_back(b.sub(extent, b.index(1)));
    isEmpty = b.either(b.equal(extent, 0), isEmpty);
  }

  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    Values sizes = b.sizes(operand.get());
    for (auto [dim, expr, size] : llvm::enumerate(map.getResults(), sizes)) {
      std::string mismatch =
          ("shape mismatch in " + op->getName().getStringRef() + ": operand " +
           Twine(operand.getOperandNumber() + 1) +
           " has size {0} in dimension " + Twine(dim))
              .str();
      if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
        Value extent = extents[loop.getPosition()];
        emitCheck(b, ErrorCode::Shape, b.equal(size, extent),
                  mismatch + ", where the others need {1}", {size, extent});
        continue;
      }
      // A window, as in a convolution, must fit at both ends of the loops.
      for (ValueRange corner : {ValueRange(first), ValueRange(last)}) {
        Value index =
            affine::expandAffineExpr(b, op.getLoc(), expr, corner, {});
        if (!index)
          continue;
        Value fits = b.compare(Emitter::Predicate::ult, index, size);
        emitCheck(b, ErrorCode::Shape, b.either(isEmpty, fits),
                  mismatch + ", but is accessed at {1}", {size, index});
      }
    }
  }
}

static bool isWorthThreads(linalg::LinalgOp op) {
  // Effects in the body, such as printing, keep their order.
  if (!llvm::all_of(*op.getBlock(), [](Operation &inner) {
        return isMemoryEffectFree(&inner);
      }))
    return false;
  int64_t iterations = 1;
  for (int64_t extent : op.getStaticLoopRanges())
    if (ShapedType::isDynamic(extent) ||
        (iterations *= std::min(extent, kFewestParallelIterations)) >=
            kFewestParallelIterations)
      return true;
  return false;
}

LogicalResult kin::expandLinalgOp(linalg::LinalgOp op) {
  checkShapes(op);
  IRRewriter rewriter(op);
  if (failed(isWorthThreads(op) ? linalg::linalgOpToParallelLoops(rewriter, op)
                                : linalg::linalgOpToLoops(rewriter, op)))
    return emitError(op.getLoc(), "cannot lower '")
           << op->getName() << "' to loops";
  rewriter.eraseOp(op);
  return success();
}

//===- ExpandLinalg.cpp - Linalg ops to checked loops ---------------------===//

#include "Transforms/Loops/Expansions.h"

#include "Analysis/ViewSources.h"
#include "Codegen/Checks.h"
#include "Codegen/HostCode.h"
#include "Dispatch/Sizes.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::kin;

/// Below this many iterations, threads cannot repay the code that they need.
static constexpr int64_t kMinParallelIterations = 4096;

void kin::checkShapes(linalg::LinalgOp op) {
  if (op->hasAttr(KinDialect::kCheckedAttrName))
    return;
  Emitter b(op);
  op->setAttr(KinDialect::kCheckedAttrName, b.getUnitAttr());
  Values extents, first, last;
  Value isEmpty = b.boolean(false);
  for (Range range : op.createLoopRanges(b, op.getLoc())) {
    Value extent = getValueOrCreateConstantIndexOp(b, op.getLoc(), range.size);
    extents.push_back(extent);
    first.push_back(b.index(0));
    last.push_back(b.sub(extent, b.index(1)));
    isEmpty = b.either(b.equal(extent, 0), isEmpty);
  }

  StringRef name = op->getName().getStringRef();
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<MemRefType, RankedTensorType>(operand.get().getType()))
      continue;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    Values sizes = b.sizes(operand.get());
    for (auto [dim, expr, size] : llvm::enumerate(map.getResults(), sizes)) {
      ArgumentSize which = {operand.getOperandNumber(),
                            static_cast<unsigned>(dim)};
      if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
        Value extent = extents[loop.getPosition()];
        emitCheck(b, ErrorCode::Shape, b.equal(size, extent),
                  formatShapeMismatch(name, which), {size, extent});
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
                  formatShapeMismatch(name, which, "but is accessed at {1}"),
                  {size, index});
      }
    }
  }
}

bool kin::hasIndependentBody(linalg::LinalgOp op, bool isOnHost) {
  return !containsOpIf(*op.getBlock(), [&](Operation *inner) {
    if (auto load = dyn_cast<memref::LoadOp>(inner))
      return llvm::any_of(op.getDpsInits(), [&](Value output) {
        return mayOverlap(output, load.getMemRef());
      });
    if (!isOnHost && isa<cf::AssertOp, CheckOp, WrapIndexOp>(inner))
      return false;
    if (!isOnHost && isa<func::CallOp>(inner))
      return llvm::any_of(inner->getOperandTypes(),
                          llvm::IsaPred<BaseMemRefType>);
    if (isa<cf::AssertOp, CheckOp, WrapIndexOp>(inner))
      return !llvm::all_of(op.getDpsInits(), findAllocation);
    return !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !isMemoryEffectFree(inner);
  });
}

static bool mayBeLarge(linalg::LinalgOp op) {
  int64_t iterations = 1;
  for (int64_t extent : op.getStaticLoopRanges())
    if (ShapedType::isDynamic(extent) ||
        (iterations *= std::min(extent, kMinParallelIterations)) >=
            kMinParallelIterations)
      return true;
  return false;
}

LogicalResult kin::expandLinalgOp(linalg::LinalgOp op,
                                  Parallelism parallelism) {
  IRRewriter rewriter(op);
  FailureOr<linalg::LinalgLoops> loops =
      parallelism == Parallelism::Always ||
              (parallelism == Parallelism::IfLarge && mayBeLarge(op))
          ? linalg::linalgOpToParallelLoops(rewriter, op)
          : linalg::linalgOpToLoops(rewriter, op);
  if (failed(loops))
    return emitCannotLower(op) << " to loops";
  if (Attribute mark = op->getAttr(KinDialect::kSerialAttrName))
    for (Operation *loop : *loops)
      loop->setAttr(KinDialect::kSerialAttrName, mark);
  rewriter.eraseOp(op);
  return success();
}

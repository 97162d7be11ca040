//===- ToLLVM.cpp - What host and device lowering share -------------------===//

#include "Conversion/LLVMCommon/ToLLVM.h"

#include "Codegen/Emitter.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::kin;

void kin::expandCopy(memref::CopyOp op) {
  if (!isa<MemRefType>(op.getSource().getType()) ||
      !isa<MemRefType>(op.getTarget().getType()))
    return;
  Emitter b(op);
  b.loopNest(b.sizes(op.getSource()), [&](ValueRange position) {
    Value element = memref::LoadOp::create(b, op.getSource(), position);
    memref::StoreOp::create(b, element, op.getTarget(), position);
  });
  op.erase();
}

void kin::inlineAllocaScope(memref::AllocaScopeOp scope) {
  IRRewriter rewriter(scope);
  Block &block = scope.getRegion().front();
  Operation *terminator = block.getTerminator();
  rewriter.inlineBlockBefore(&block, scope);
  rewriter.replaceOp(scope, terminator->getOperands());
  rewriter.eraseOp(terminator);
}

void kin::populateUpstreamExpansions(RewritePatternSet &patterns) {
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  memref::populateExpandOpsPatterns(patterns);
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerReduction);
  vector::populateVectorScanLoweringPatterns(patterns);
}

Operation *kin::findScalableOp(Operation *root) {
  auto isScalable = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector && vector.isScalable();
  };
  Operation *found = nullptr;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<vector::VectorScaleOp>(op) &&
        llvm::none_of(op->getOperandTypes(), isScalable) &&
        llvm::none_of(op->getResultTypes(), isScalable))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}

LogicalResult kin::verifyConverted(Operation *root,
                                   const ConversionTarget &target,
                                   StringRef goal) {
  // A cast is a symptom of some other op, if there is one.
  Operation *left = nullptr;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool isCast = isa<UnrealizedConversionCastOp>(op);
    if (!isCast && target.isLegal(op))
      return WalkResult::advance();
    if (!left || !isCast)
      left = op;
    return isCast ? WalkResult::advance() : WalkResult::interrupt();
  });
  if (!left)
    return success();
  InFlightDiagnostic error = emitError(left->getLoc(), "cannot lower '")
                             << left->getName() << "'";
  if (auto function = dyn_cast<FunctionOpInterface>(left))
    error << " of type " << function.getFunctionType();
  else if (left->getNumOperands() + left->getNumResults() > 0)
    error << " of type "
          << FunctionType::get(left->getContext(), left->getOperandTypes(),
                               left->getResultTypes());
  return error << " " << goal;
}

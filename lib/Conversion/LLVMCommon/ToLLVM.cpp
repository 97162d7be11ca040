//===- ToLLVM.cpp - What host and device lowering share -------------------===//

#include "Conversion/LLVMCommon/ToLLVM.h"

#include "Codegen/Emitter.h"
#include "Codegen/HostCode.h"
#include "Codegen/Inliner.h"
#include "Corrections/Corrections.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"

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
  replaceParentWith(scope.getRegion().front());
}

void kin::hoistPrivateArrays(Operation *root) {
  // Only an array in LLVM's entry block can become registers, and that block
  // ends at the first op with a region.
  root->walk([](memref::AllocaOp alloca) {
    Block &entry = alloca->getParentOfType<FunctionOpInterface>().front();
    if (alloca != &entry.front())
      alloca->moveBefore(&entry, entry.begin());
  });
  root->walk(inlineAllocaScope);
}

void kin::populateUpstreamExpansions(RewritePatternSet &patterns) {
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  memref::populateExpandOpsPatterns(patterns);
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerReduction);
  vector::populateVectorScanLoweringPatterns(patterns);
}

LogicalResult kin::rejectScalableVectors(Operation *root, StringRef hardware) {
  auto isScalable = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector && vector.isScalable();
  };
  return visitUntilFailure(root, [&](Operation *op) -> LogicalResult {
    if (!isa<vector::VectorScaleOp>(op) && !findType(op, isScalable))
      return success();
    return emitCannotLower(op)
           << " for " << hardware << ", which has no scalable vectors";
  });
}

/// NumPy takes any byte but 0 for true, and LLVM assumes that an `i1` in memory
/// is 0 or 1. So a boolean is loaded and stored as a byte.
static void loadAsByte(LLVM::LoadOp load) {
  if (!load.getType().isInteger(1))
    return;
  Emitter b(load);
  b.setInsertionPointAfter(load);
  Value byte = load.getResult();
  byte.setType(b.getI8Type());
  Value zero = LLVM::ConstantOp::create(b, b.getI8Type(), 0);
  auto isTrue = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, byte, zero);
  byte.replaceAllUsesExcept(isTrue, isTrue);
}

static void storeAsByte(LLVM::StoreOp store) {
  if (!store.getValue().getType().isInteger(1))
    return;
  Emitter b(store);
  store.getValueMutable().set(
      LLVM::ZExtOp::create(b, b.getI8Type(), store.getValue()));
}

static LogicalResult verifyConverted(Operation *root,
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
  InFlightDiagnostic error = emitCannotLower(left);
  if (auto function = dyn_cast<FunctionOpInterface>(left))
    error << " of type " << function.getFunctionType();
  else if (left->getNumOperands() + left->getNumResults() > 0)
    error << " of type "
          << FunctionType::get(left->getContext(), left->getOperandTypes(),
                               left->getResultTypes());
  return error << " " << goal;
}

LogicalResult kin::convertAllToLLVM(Operation *root,
                                    const ConversionTarget &target,
                                    const LLVMTypeConverter &converter,
                                    RewritePatternSet patterns,
                                    StringRef goal) {
  if (failed(convertToLLVM(root, target, converter, std::move(patterns))))
    return failure();
  root->walk([](Operation *op) {
    llvm::TypeSwitch<Operation *>(op).Case(loadAsByte).Case(storeAsByte);
  });
  return verifyConverted(root, target, goal);
}

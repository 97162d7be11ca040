//===- LLVM.cpp - Corrections on the way to LLVM, and in it ---------------===//

#include "Corrections/Corrections.h"

#include "Codegen/Emitter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace mlir;
using namespace mlir::kin;

namespace {
/// Upstream marks the address of a load or a store `nuw`, which makes it poison
/// if a stride is negative. This takes over where one may be.
template <typename OpT>
struct SignedStrideAccess : ConvertOpToLLVMPattern<OpT> {
  using ConvertOpToLLVMPattern<OpT>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(OpT op, OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    MemRefType type = op.getMemRefType();
    if (type.getLayout().isIdentity() || !type.isStrided())
      return rewriter.notifyMatchFailure(op, "has no strides of its own");

    Value address = this->getStridedElementPtr(
        rewriter, op.getLoc(), type, adaptor.getMemref(), adaptor.getIndices(),
        LLVM::GEPNoWrapFlags::inbounds);
    unsigned alignment = op.getAlignment().value_or(0);
    if constexpr (std::is_same_v<OpT, memref::LoadOp>)
      rewriter.replaceOpWithNewOp<LLVM::LoadOp>(
          op, this->getTypeConverter()->convertType(op.getType()), address,
          alignment, /*isVolatile=*/false, op.getNontemporal());
    else
      rewriter.replaceOpWithNewOp<LLVM::StoreOp>(
          op, adaptor.getValue(), address, alignment, /*isVolatile=*/false,
          op.getNontemporal());
    return success();
  }
};
} // namespace

/// LLVM folds a cast between vectors wrongly, or crashes, unless the width of
/// one's elements divides the other's. So these go through one wide integer.
static void expandUnevenBitcast(LLVM::BitcastOp op) {
  auto from = dyn_cast<VectorType>(op.getArg().getType());
  auto to = dyn_cast<VectorType>(op.getType());
  if (!from || !to || from.isScalable() ||
      !from.getElementType().isIntOrFloat())
    return;
  unsigned fromBits = from.getElementTypeBitWidth();
  unsigned toBits = to.getElementTypeBitWidth();
  if (fromBits % toBits == 0 || toBits % fromBits == 0)
    return;
  Emitter b(op);
  Type wide = b.getIntegerType(from.getNumElements() * fromBits);
  auto constant = [&](Type type, int64_t n) -> Value {
    return LLVM::ConstantOp::create(b, type, n);
  };
  Value bits = constant(wide, 0);
  for (int64_t i : llvm::seq(from.getNumElements())) {
    Value part = LLVM::ExtractElementOp::create(b, op.getArg(),
                                                constant(b.getI64Type(), i));
    part = b.createOrFold<LLVM::BitcastOp>(b.getIntegerType(fromBits), part);
    part = LLVM::ZExtOp::create(b, wide, part);
    bits = LLVM::OrOp::create(
        b, bits, LLVM::ShlOp::create(b, part, constant(wide, i * fromBits)));
  }
  Value result = LLVM::PoisonOp::create(b, to);
  for (int64_t i : llvm::seq(to.getNumElements())) {
    Value part = LLVM::LShrOp::create(b, bits, constant(wide, i * toBits));
    part = LLVM::TruncOp::create(b, b.getIntegerType(toBits), part);
    part = b.createOrFold<LLVM::BitcastOp>(to.getElementType(), part);
    result = LLVM::InsertElementOp::create(b, result, part,
                                           constant(b.getI64Type(), i));
  }
  IRRewriter(op).replaceOp(op, result);
}

LogicalResult kin::convertToLLVM(Operation *root,
                                 const ConversionTarget &target,
                                 const LLVMTypeConverter &converter,
                                 RewritePatternSet patterns) {
  patterns.add<SignedStrideAccess<memref::LoadOp>,
               SignedStrideAccess<memref::StoreOp>>(converter, /*benefit=*/2);
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::AfterPatterns;
  if (failed(applyPartialConversion(root, target, std::move(patterns), config)))
    return failure();
  root->walk(expandUnevenBitcast);

  SmallVector<UnrealizedConversionCastOp> casts;
  root->walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

/// The optimizer turns the low bit of a loaded lane into a lane of a loaded
/// vector of bits. The code generator then loads that bit's byte, and takes it
/// to be 0 or 1. A `freeze` keeps the two apart.
void kin::correctOptimizedCode(llvm::Module &module) {
  for (llvm::Function &function : module) {
    for (llvm::Instruction &load : llvm::instructions(function)) {
      if (!isa<llvm::LoadInst>(load) || !load.getType()->isVectorTy() ||
          !load.getType()->isIntOrIntVectorTy(1))
        continue;
      auto *frozen =
          new llvm::FreezeInst(&load, "", std::next(load.getIterator()));
      load.replaceAllUsesWith(frozen);
      frozen->setOperand(0, &load);
    }
  }
}

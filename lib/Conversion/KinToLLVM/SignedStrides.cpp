//===- SignedStrides.cpp - Accesses through negative strides --------------===//

#include "Conversion/KinToLLVM/SignedStrides.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace {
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

void kin::populateSignedStridePatterns(const LLVMTypeConverter &converter,
                                       RewritePatternSet &patterns) {
  patterns.add<SignedStrideAccess<memref::LoadOp>,
               SignedStrideAccess<memref::StoreOp>>(converter, /*benefit=*/2);
}

//===- DeviceToLLVM.cpp - The pass kin-device-to-llvm ---------------------===//

#include "Conversion/GPUToLLVM/Steps.h"

#include "Conversion/LLVMCommon/ToLLVM.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::kin;

/// The widest access of any device. Linked code may assume it of an array.
static constexpr uint64_t kArrayAlignment = 16;

static void populateSharedPatterns(const LLVMTypeConverter &converter,
                                   RewritePatternSet &patterns,
                                   SymbolTableCollection &symbols) {
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateComplexToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns, &symbols);
  // `log(1 + x)` would lose a small x.
  populateMathToLLVMConversionPatterns(converter, patterns,
                                       /*approximateLog1p=*/false);
  populateVectorToLLVMConversionPatterns(converter, patterns);
}

static void setLinkageAndAlignment(gpu::GPUModuleOp module,
                                   const DenseSet<StringRef> &kernels,
                                   const AddressSpaces &spaces) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function.isExternal())
      continue;
    // A call that reaches a barrier must not be copied into two branches. LLVM
    // drops the mark from a function that reaches none.
    function.setConvergent(true);
    function.setNoUnwind(true);
    if (!kernels.contains(function.getName()))
      function.setLinkage(LLVM::Linkage::Internal);
  }
  auto align = [](auto array) {
    array.setAlignment(
        std::max(array.getAlignment().value_or(0), kArrayAlignment));
  };
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    align(global);
    // Only a declaration gets its size from the launch.
    auto array = dyn_cast<LLVM::LLVMArrayType>(global.getType());
    if (array && array.getNumElements() == 0 &&
        global.getAddrSpace() == spaces.workgroup)
      global.setLinkage(LLVM::Linkage::External);
  }
  module.walk([&](LLVM::AllocaOp alloca) { align(alloca); });
}

namespace {
/// Raises the benefit of a pattern above those of the shared ones. Otherwise
/// `arith.remf` could become `frem`, which a GPU does not compute exactly.
struct PreferredPattern : RewritePattern {
  explicit PreferredPattern(std::unique_ptr<RewritePattern> pattern)
      : RewritePattern(pattern->getRootKind()->getStringRef(),
                       pattern->getBenefit().getBenefit() + 2,
                       pattern->getContext()),
        inner(std::move(pattern)) {
    setHasBoundedRewriteRecursion(inner->hasBoundedRewriteRecursion());
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return inner->matchAndRewrite(op, rewriter);
  }

  std::unique_ptr<RewritePattern> inner;
};

struct DeviceToLLVMPass
    : PassWrapper<DeviceToLLVMPass, OperationPass<gpu::GPUModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DeviceToLLVMPass)

  explicit DeviceToLLVMPass(DeviceTarget target) : target(std::move(target)) {}

  StringRef getArgument() const override { return "kin-device-to-llvm"; }

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    DenseSet<StringRef> kernels;
    for (auto function : module.getOps<gpu::GPUFuncOp>())
      if (function.isKernel())
        kernels.insert(function.getName());
    if (failed(convert(module)))
      return signalPassFailure();
    setLinkageAndAlignment(module, kernels, target.spaces);
  }

  LogicalResult convert(gpu::GPUModuleOp module) {
    MLIRContext *context = &getContext();
    LLVMTypeConverter converter(context);
    // Only dynamic group memory still has a space by name.
    populateGpuMemorySpaceAttributeConversions(
        converter, [&](gpu::AddressSpace) { return target.spaces.workgroup; });
    LLVMConversionTarget legal(*context);
    legal.addLegalOp<gpu::GPUModuleOp>();
    RewritePatternSet patterns(context);
    SymbolTableCollection symbols;
    target.populatePatterns(converter, patterns, legal);
    for (std::unique_ptr<RewritePattern> &pattern :
         patterns.getNativePatterns())
      if (pattern->getRootKind())
        pattern = std::make_unique<PreferredPattern>(std::move(pattern));
    populateSharedPatterns(converter, patterns, symbols);
    return convertAllToLLVM(module, legal, converter, std::move(patterns),
                            "for a device");
  }

  DeviceTarget target;
};
} // namespace

std::unique_ptr<Pass> kin::createDeviceToLLVMPass(const DeviceTarget &target) {
  return std::make_unique<DeviceToLLVMPass>(target);
}

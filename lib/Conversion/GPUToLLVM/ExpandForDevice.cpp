//===- ExpandForDevice.cpp - The pass kin-expand-for-device ---------------===//

#include "Conversion/GPUToLLVM/Steps.h"

#include "Codegen/Complex/ComplexToReal.h"
#include "Codegen/HostCode.h"
#include "Conversion/LLVMCommon/ToLLVM.h"
#include "Corrections/Corrections.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::kin;

static bool isUnsupportedFloat(Type type) {
  type = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  return isa<FloatType>(type) &&
         !isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

/// Reports what would end the process if LLVM's code generator met it.
static LogicalResult verifySupported(Operation *op) {
  if (auto alloca = dyn_cast<memref::AllocaOp>(op);
      alloca && alloca->getNumOperands() != 0)
    return emitError(op->getLoc(), "a private array on a device needs a static "
                                   "size, but this one is ")
           << alloca.getType();
  if (isa<memref::AllocOp, memref::DeallocOp>(op))
    return emitCannotLower(op) << " for a device; use 'memref.alloca'";
  if (Type type = findType(op, isUnsupportedFloat))
    return emitCannotLower(op)
           << " on " << type
           << " for a device, whose floats are f16, bf16, f32 and f64";
  return success();
}

namespace {
struct ExpandForDevicePass
    : PassWrapper<ExpandForDevicePass, OperationPass<gpu::GPUModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExpandForDevicePass)

  explicit ExpandForDevicePass(DeviceTarget target)
      : target(std::move(target)) {}

  StringRef getArgument() const override { return "kin-expand-for-device"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    getGPUToLLVMDialects(registry);
  }

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    if (failed(visitUntilFailure(module, verifySupported)) ||
        failed(rejectScalableVectors(module, "a device")))
      return signalPassFailure();
    module.walk(expandCopy);
    hoistPrivateArrays(module);
    assignAddressSpaces(module, target.spaces);
    if (failed(lowerAtomics(module, target.atomics)) ||
        failed(lowerExternalCalls(module, target.spaces)))
      return signalPassFailure();
    if (target.needsAlignedPairs)
      widenComplexAccesses(module, target.spaces);
    expandComplexOps(module);
    expandMath(module);
    if (target.correctMathOp)
      module.walk([&](Operation *op) {
        if (isa_and_present<math::MathDialect>(op->getDialect()))
          target.correctMathOp(op);
      });
    RewritePatternSet patterns(&getContext());
    populateUpstreamExpansions(patterns);
    populateGpuGlobalIdPatterns(patterns);
    // Hardware shuffles 32 bits at a time.
    populateGpuShufflePatterns(patterns);
    // Whatever is left unexpanded is reported when it fails to convert.
    rewriteGreedily(module, withFolds(std::move(patterns)));
  }

  DeviceTarget target;
};
} // namespace

std::unique_ptr<Pass>
kin::createExpandForDevicePass(const DeviceTarget &target) {
  return std::make_unique<ExpandForDevicePass>(target);
}

//===- Lowering.cpp - NVIDIA's part of the lowering -----------------------===//

#include "Backend/NVVM/Steps.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::kin;

DeviceTarget nvvm::describeTarget() {
  DeviceTarget target;
  target.atomics.groupScope = "block";
  target.needsAlignedPairs = true;
  target.atomics.hasFloatAtomic = [](arith::AtomicRMWKind kind,
                                     FloatType type) {
    return kind == arith::AtomicRMWKind::addf && (type.isF32() || type.isF64());
  };
  target.populatePatterns = [](LLVMTypeConverter &converter,
                               RewritePatternSet &patterns,
                               ConversionTarget &legal) {
    // These include the calls of libdevice.
    populateGpuToNVVMConversionPatterns(converter, patterns);
    legal.addLegalDialect<NVVM::NVVMDialect>();
  };
  return target;
}

//===- Stages.h - The shared stages, and their dumps ------------*- C++ -*-===//

#ifndef KIN_BACKEND_COMMON_STAGES_H
#define KIN_BACKEND_COMMON_STAGES_H

#include "Conversion/GPUToLLVM/GPUToLLVM.h"
#include "kin/Backend/GPUBackend.h"

namespace mlir::kin {

/// The dialects and translations that `addDeviceLowering` and `DeviceCode`
/// need. A back end adds its vendor's.
void getDeviceDialects(DialectRegistry &registry);

/// Adds a pass called `name` that runs `step`, which emits an error if it
/// fails.
void addStep(OpPassManager &pm, StringLiteral name,
             std::function<LogicalResult(gpu::GPUModuleOp)> step);

/// `buildGPUToLLVMPipeline`, with a dump of what goes into it.
void addDeviceLowering(OpPassManager &pm, const DeviceTarget &target,
                       const DeviceOptions &options);

/// Writes what `print` gives to `<directory>/<module's name>.<suffix>`, unless
/// `directory` is empty. Emits an error if it cannot.
LogicalResult dumpStage(gpu::GPUModuleOp module, StringRef directory,
                        StringRef suffix,
                        function_ref<void(raw_ostream &)> print);

/// Likewise writes `module` itself.
LogicalResult dumpSource(gpu::GPUModuleOp module, StringRef directory,
                         StringRef suffix);

} // namespace mlir::kin

#endif // KIN_BACKEND_COMMON_STAGES_H

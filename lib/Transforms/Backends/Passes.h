//===- Passes.h - The passes that run the back ends -------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_BACKENDS_PASSES_H
#define KIN_TRANSFORMS_BACKENDS_PASSES_H

#include "kin/Backend/GPUBackend.h"
#include "kin/Pipelines/CacheOptions.h"
#include "mlir/Pass/Pass.h"

namespace mlir::kin {

/// Runs the device pipeline of each back end that a module has code for. Back
/// ends belong to a context, so they are not known when a pipeline is built.
std::unique_ptr<Pass> createLowerDevicesPass();

/// Replaces each `gpu.module` with a `gpu.binary` from its back end. If
/// `backend` is not empty, the other back ends' modules stay.
std::unique_ptr<Pass> createCompileGPUPass(StringRef backend = "",
                                           const DeviceOptions &options = {},
                                           const CacheOptions &cache = {});

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_BACKENDS_PASSES_H

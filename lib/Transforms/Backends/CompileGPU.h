//===- CompileGPU.h - Compiles each gpu.module ------------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_BACKENDS_COMPILEGPU_H
#define KIN_TRANSFORMS_BACKENDS_COMPILEGPU_H

#include "kin/Pipelines/Pipelines.h"
#include "mlir/Pass/Pass.h"

namespace mlir::kin {

/// Replaces each `gpu.module` with a `gpu.binary` from its back end. If
/// `backend` is not empty, the other back ends' modules stay.
std::unique_ptr<Pass> createCompileGPUPass(StringRef backend = "",
                                           const DeviceOptions &options = {},
                                           const CacheOptions &cache = {});

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_BACKENDS_COMPILEGPU_H

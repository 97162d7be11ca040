//===- OutlineKernel.h - A kernel and its launches --------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOGPU_OUTLINEKERNEL_H
#define KIN_CONVERSION_KINTOGPU_OUTLINEKERNEL_H

#include "Codegen/Inliner.h"
#include "Conversion/KinToGPU/DeviceModule.h"

namespace mlir::kin {

/// Everything that names one kernel instance.
struct KernelUses {
  SmallVector<LaunchOp> launches;
  SmallVector<SpecializeOp> specializations;
};

/// Gives `instance` one entry point in `device`, and replaces its uses.
LogicalResult outlineKernel(func::FuncOp instance, const KernelUses &uses,
                            DeviceModule &device, Inliner &inliner);

/// The device that the arrays of `site` live on, or else the first of `node`.
DeviceAttr getSiteDevice(Operation *site, const HardwareNode &node);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_OUTLINEKERNEL_H

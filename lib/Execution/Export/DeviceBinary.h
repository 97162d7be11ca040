//===- DeviceBinary.h - The device code of a module, alone ------*- C++ -*-===//

#ifndef KIN_EXECUTION_EXPORT_DEVICEBINARY_H
#define KIN_EXECUTION_EXPORT_DEVICEBINARY_H

#include "kin/Dialect/ModuleHardware.h"
#include "kin/Pipelines/Pipelines.h"

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::kin {

/// The formats of every back end that a node of `tree` has.
SmallVector<StringRef> getDeviceFormats(MLIRContext *context,
                                        const HardwareTree &tree);

/// Lowers `module` with `pm`, and returns its one binary in the format
/// `options.device.format`. The bytes belong to the context.
FailureOr<StringRef> compileDeviceCode(ModuleOp module,
                                       const HardwareTree &tree,
                                       const LoweringOptions &options,
                                       PassManager &pm);

} // namespace mlir::kin

#endif // KIN_EXECUTION_EXPORT_DEVICEBINARY_H

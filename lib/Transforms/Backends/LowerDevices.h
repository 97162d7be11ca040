//===- LowerDevices.h - Runs each back end's own passes ---------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_BACKENDS_LOWERDEVICES_H
#define KIN_TRANSFORMS_BACKENDS_LOWERDEVICES_H

#include "mlir/Pass/Pass.h"

namespace mlir::kin {

/// Runs the device pipeline of each back end that a module has code for. Back
/// ends belong to a context, so they are not known when a pipeline is built.
std::unique_ptr<Pass> createLowerDevicesPass();

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_BACKENDS_LOWERDEVICES_H

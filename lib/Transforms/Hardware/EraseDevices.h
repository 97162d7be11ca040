//===- EraseDevices.h - Makes devices' arrays plain -------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_HARDWARE_ERASEDEVICES_H
#define KIN_TRANSFORMS_HARDWARE_ERASEDEVICES_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Removes the memory spaces that `shouldErase` from every type in `module`,
/// and the casts that then do nothing.
void eraseDevices(ModuleOp module, function_ref<bool(DeviceAttr)> shouldErase);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_HARDWARE_ERASEDEVICES_H

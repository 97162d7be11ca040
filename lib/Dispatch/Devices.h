//===- Devices.h - Where arrays live, and who may touch them ----*- C++ -*-===//

#ifndef KIN_DISPATCH_DEVICES_H
#define KIN_DISPATCH_DEVICES_H

#include "Dispatch/Report.h"
#include "kin/Dialect/ModuleHardware.h"

namespace mlir::kin {

/// The device of the first of `types` that is on one, or null.
DeviceAttr findDevice(TypeRange types);

/// The device that an operand of a launch or a call is on, or null. It may have
/// been cast to the type that the device's code takes.
DeviceAttr getOperandDevice(Value array);

/// Whether code for `node` runs on `device`, and so may access its memory.
bool runsOnDevice(const HardwareNode &node, DeviceAttr device,
                  const ModuleHardware &hardware);

/// `type` as code on `node` sees it: without the spaces of its own device.
FunctionType eraseOwnDevice(FunctionType type, const HardwareNode &node,
                            const ModuleHardware &hardware);

/// Why values of `types` cannot be passed to `node`, which has memory of its
/// own, as a phrase. Empty if they can.
std::string getWhyNotTransferable(TypeRange types, const HardwareNode &node);

/// Emits an error for each op of the resolved `module` that touches the memory
/// of a device from other hardware.
LogicalResult verifyDeviceAccesses(ModuleOp module,
                                   const ModuleHardware &hardware);

/// Removes the memory spaces that `shouldErase` from every type in `module`,
/// and the casts that then do nothing.
void eraseDevices(ModuleOp module, function_ref<bool(DeviceAttr)> shouldErase);

} // namespace mlir::kin

#endif // KIN_DISPATCH_DEVICES_H

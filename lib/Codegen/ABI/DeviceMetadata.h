//===- DeviceMetadata.h - What a binary tells the runtime -------*- C++ -*-===//

#ifndef KIN_CODEGEN_ABI_DEVICEMETADATA_H
#define KIN_CODEGEN_ABI_DEVICEMETADATA_H

#include "Runtime/Devices/Device.h"
#include "kin/Hardware/HardwareTree.h"

namespace mlir::kin {

/// The capabilities that a device may lack, with the runtime's bit for each.
inline constexpr std::pair<Capability, uint32_t> kDeviceCapabilities[] = {
    {Capability::F16, KIN_DEVICE_F16},
    {Capability::F64, KIN_DEVICE_F64},
    {Capability::Atomics64, KIN_DEVICE_ATOMICS64}};

/// In the `#gpu.kernel_metadata` of an object's kernel, the bytes of a work
/// item's private arrays. Without it they are left to the driver.
inline constexpr llvm::StringLiteral kPrivateBytesName = "private_bytes";

} // namespace mlir::kin

#endif // KIN_CODEGEN_ABI_DEVICEMETADATA_H

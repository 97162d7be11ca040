//===- DeviceMetadata.h - What a binary tells the runtime -------*- C++ -*-===//

#ifndef KIN_CODEGEN_ABI_DEVICEMETADATA_H
#define KIN_CODEGEN_ABI_DEVICEMETADATA_H

#include "Hardware/DeviceCapabilities.h"
#include "Runtime/Devices/Device.h"

namespace mlir::kin {

/// In the `#gpu.kernel_metadata` of an object's kernel, the bytes of a work
/// item's private arrays. Without it they are left to the driver.
inline constexpr llvm::StringLiteral kPrivateBytesName = "private_bytes";

/// A kernel with this metadata has a narrow copy, whose name ends in
/// `kNarrowSuffix`. A launch may take the copy if each parameter is below its
/// bound here, unless that is 0, and the two limits hold.
inline constexpr llvm::StringLiteral kNarrowBoundsName = "narrow_bounds";
inline constexpr llvm::StringLiteral kNarrowSuffix = "_narrow";
/// The groups along each axis, of up to 1024 items.
inline constexpr int64_t kNarrowGroups = 1 << 20;
/// The bytes from an array's pointer to its end.
inline constexpr int64_t kNarrowArrayBytes = INT32_MAX - (1 << 20);

} // namespace mlir::kin

#endif // KIN_CODEGEN_ABI_DEVICEMETADATA_H

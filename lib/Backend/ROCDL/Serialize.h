//===- Serialize.h - From the ROCDL dialect to a code object ----*- C++ -*-===//

#ifndef KIN_BACKEND_ROCDL_SERIALIZE_H
#define KIN_BACKEND_ROCDL_SERIALIZE_H

#include "kin/Backend/GPUBackend.h"
#include "mlir/Dialect/AMDGPU/Utils/Chipset.h"

namespace mlir::kin::rocdl {

inline constexpr int64_t kMaxGroupItems = 1024;

struct Chip {
  /// Such as "gfx90a".
  StringRef name;
  amdgpu::Chipset version;
  unsigned wavefrontSize;
};

/// Compiles and links a lowered module. Emits an error and returns null on
/// failure.
gpu::ObjectAttr serialize(gpu::GPUModuleOp module, const Chip &chip,
                          const DeviceOptions &options);

} // namespace mlir::kin::rocdl

#endif // KIN_BACKEND_ROCDL_SERIALIZE_H

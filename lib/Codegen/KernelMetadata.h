//===- KernelMetadata.h - What a back end tells the runtime -----*- C++ -*-===//

#ifndef KIN_CODEGEN_KERNELMETADATA_H
#define KIN_CODEGEN_KERNELMETADATA_H

#include "llvm/ADT/StringRef.h"

namespace mlir::kin {

/// In the `#gpu.kernel_metadata` of an object's kernel, the bytes of a work
/// item's private arrays. Without it they are left to the driver.
inline constexpr llvm::StringLiteral kPrivateBytesName = "private_bytes";

} // namespace mlir::kin

#endif // KIN_CODEGEN_KERNELMETADATA_H

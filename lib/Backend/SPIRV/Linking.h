//===- Linking.h - Links bitcode into SPIR-V --------------------*- C++ -*-===//

#ifndef KIN_BACKEND_SPIRV_LINKING_H
#define KIN_BACKEND_SPIRV_LINKING_H

#include "Backend/Common/DeviceCode.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::kin::opencl {

/// Whether `contents` is LLVM bitcode, and not for another architecture.
bool isLinkableBitcode(StringRef contents);

/// Links the files that `kin.link` names. A function there may declare any
/// address space for a pointer.
LogicalResult linkBitcode(DeviceCode &code);

/// The symbols that `binary`, which is valid SPIR-V, leaves to be linked.
llvm::StringSet<> findImports(StringRef binary);

} // namespace mlir::kin::opencl

#endif // KIN_BACKEND_SPIRV_LINKING_H

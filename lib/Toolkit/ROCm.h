//===- ROCm.h - Finds ROCm's libraries and a linker -------------*- C++ -*-===//

#ifndef KIN_TOOLKIT_ROCM_H
#define KIN_TOOLKIT_ROCM_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mlir::kin::rocdl {

/// The path of a device library, such as "ocml.bc". An error says where it was
/// looked for, and the remedy.
llvm::Expected<std::string> findDeviceLibrary(StringRef name);

/// The path of `ld.lld`.
llvm::Expected<std::string> findLinker();

} // namespace mlir::kin::rocdl

#endif // KIN_TOOLKIT_ROCM_H

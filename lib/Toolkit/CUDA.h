//===- CUDA.h - Finds the parts of the CUDA toolkit -------------*- C++ -*-===//
//
// Each is looked for only when it is needed, so PTX without math needs none. If
// `KIN_CUDA_HOME` is set, only that folder is searched.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TOOLKIT_CUDA_H
#define KIN_TOOLKIT_CUDA_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mlir::kin::nvvm {

/// Each returns a path, or an error that says where it looked and what to do.
llvm::Expected<std::string> findLibdevice();
llvm::Expected<std::string> findPtxas();
llvm::Expected<std::string> findJitLink();
llvm::Expected<std::string> findLibNVVM();
llvm::Expected<std::string> findSharedLibrary(StringRef name);

} // namespace mlir::kin::nvvm

#endif // KIN_TOOLKIT_CUDA_H

//===- PrivateBytes.h - The size of kernels' private arrays -----*- C++ -*-===//

#ifndef KIN_BACKEND_SPIRV_PRIVATEBYTES_H
#define KIN_BACKEND_SPIRV_PRIVATEBYTES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/IR/Module.h"

namespace mlir::kin::opencl {

/// The bytes that a work item needs, with its callees, for each kernel of
/// `source` that has private arrays left in `code`. Null if none has. PoCL does
/// not report this, and crashes on a group that needs too many.
gpu::KernelTableAttr describePrivateBytes(gpu::GPUModuleOp source,
                                          llvm::Module &code);

} // namespace mlir::kin::opencl

#endif // KIN_BACKEND_SPIRV_PRIVATEBYTES_H

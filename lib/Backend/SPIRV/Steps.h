//===- Steps.h - The parts of the SPIR-V back end ---------------*- C++ -*-===//

#ifndef KIN_BACKEND_SPIRV_STEPS_H
#define KIN_BACKEND_SPIRV_STEPS_H

#include "Backend/Common/DeviceCode.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::kin::opencl {

/// Ids, barriers, kernels and group memory.
void populateKernelPatterns(const LLVMTypeConverter &converter,
                            RewritePatternSet &patterns);

/// The `math` dialect, and the ops of `arith` that need a wider integer.
void populateMathPatterns(const LLVMTypeConverter &converter,
                          RewritePatternSet &patterns);

/// Calls a function of OpenCL C, which is declared if this is its first call.
LLVM::CallOp callBuiltin(OpBuilder &b, Operation *user, StringRef symbol,
                         Type result, ValueRange arguments);

/// A type of `op` that SPIR-V has no way to hold, or null.
Type findUnsupportedType(Operation *op);

/// Reports each such type. It runs before the lowering.
LogicalResult verifyTypes(gpu::GPUModuleOp module);

/// Turns each `workgroup` attribution, which the lowering makes a parameter,
/// into a variable.
LogicalResult declareGroupMemory(gpu::GPUModuleOp module);

/// Whether `contents` is LLVM bitcode, and not for another architecture.
bool isLinkableBitcode(StringRef contents);

/// Links the files that `kin.link` names. A function there may declare any
/// address space for a pointer.
LogicalResult linkBitcode(DeviceCode &code);

/// The symbols that `binary`, which is valid SPIR-V, leaves to be linked.
llvm::StringSet<> findImports(StringRef binary);

/// The bytes that a work item needs, with its callees, for each kernel of
/// `source` that has private arrays left in `code`. Null if none has. PoCL does
/// not report this, and crashes on a group that needs too many.
gpu::KernelTableAttr describePrivateBytes(gpu::GPUModuleOp source,
                                          llvm::Module &code);

} // namespace mlir::kin::opencl

#endif // KIN_BACKEND_SPIRV_STEPS_H

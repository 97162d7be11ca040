//===- Lowering.h - Device code as OpenCL's LLVM dialect --------*- C++ -*-===//

#ifndef KIN_BACKEND_SPIRV_LOWERING_H
#define KIN_BACKEND_SPIRV_LOWERING_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/Pass.h"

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
std::unique_ptr<Pass> createVerifyTypesPass();

/// Turns each `workgroup` attribution, which the lowering makes a parameter,
/// into a variable.
std::unique_ptr<Pass> createDeclareGroupMemoryPass();

} // namespace mlir::kin::opencl

#endif // KIN_BACKEND_SPIRV_LOWERING_H

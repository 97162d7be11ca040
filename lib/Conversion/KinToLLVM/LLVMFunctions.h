//===- LLVMFunctions.h - Declaring and wrapping llvm.func -------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOLLVM_LLVMFUNCTIONS_H
#define KIN_CONVERSION_KINTOLLVM_LLVMFUNCTIONS_H

#include "Codegen/RuntimeSymbols.h"

namespace mlir::kin {

/// Declares a function of the runtime, once. A null `result` is `void`.
LLVM::LLVMFuncOp declareRuntimeFunction(Emitter &b, RuntimeSymbols &symbols,
                                        StringRef name, Type result,
                                        ArrayRef<Type> arguments);

/// Calls a function of the runtime that takes nothing, and whose result stays
/// the same while its caller runs.
Value getThreadConstant(Emitter &b, RuntimeSymbols &symbols, StringRef name,
                        Type type);

/// Moves the body of `function` to a new internal one, whose name ends in
/// `suffix`, and leaves a call of that. `prepare` emits what comes before the
/// call, and returns values that the new function takes after the others.
LLVM::LLVMFuncOp wrapBody(LLVM::LLVMFuncOp function, RuntimeSymbols &symbols,
                          StringRef suffix,
                          function_ref<Values(Emitter &)> prepare);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOLLVM_LLVMFUNCTIONS_H

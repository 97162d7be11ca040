//===- ToLLVM.h - What host and device lowering share -----------*- C++ -*-===//

#ifndef KIN_CONVERSION_LLVMCOMMON_TOLLVM_H
#define KIN_CONVERSION_LLVMCOMMON_TOLLVM_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir {
class LLVMTypeConverter;
} // namespace mlir

namespace mlir::kin {

/// Replaces a copy of ranked arrays with loops, where upstream would call
/// `memcpy` or a function of its runner's library.
void expandCopy(memref::CopyOp op);

/// Replaces `scope` with its body. It holds one block, so it could not hold the
/// branches that scf becomes.
void inlineAllocaScope(memref::AllocaScopeOp scope);

/// Moves each `memref.alloca` of device code to the start of its function. A
/// device has no stack pointer to move, so each frame has one size.
void hoistPrivateArrays(Operation *root);

/// Expands the upstream ops that have no conversion of their own.
void populateUpstreamExpansions(RewritePatternSet &patterns);

/// Reports an op that needs scalable vectors, which `hardware` lacks. LLVM's
/// code generator would end the process.
LogicalResult rejectScalableVectors(Operation *root, StringRef hardware);

/// Converts `root` to the LLVM dialect. Reports the first op that is left, with
/// `goal` at the end of the message.
LogicalResult convertAllToLLVM(Operation *root, const ConversionTarget &target,
                               const LLVMTypeConverter &converter,
                               RewritePatternSet patterns, StringRef goal);

} // namespace mlir::kin

#endif // KIN_CONVERSION_LLVMCOMMON_TOLLVM_H

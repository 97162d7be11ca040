//===- ToLLVM.h - What host and device lowering share -----------*- C++ -*-===//

#ifndef KIN_CONVERSION_LLVMCOMMON_TOLLVM_H
#define KIN_CONVERSION_LLVMCOMMON_TOLLVM_H

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir {
class ConversionTarget;
} // namespace mlir

namespace mlir::kin {

/// Replaces a copy of ranked arrays with loops, where upstream would call
/// `memcpy` or a function of its runner's library.
void expandCopy(memref::CopyOp op);

/// Replaces `scope` with its body. It holds one block, so it could not hold the
/// branches that scf becomes.
void inlineAllocaScope(memref::AllocaScopeOp scope);

/// Expands the upstream ops that have no conversion of their own.
void populateUpstreamExpansions(RewritePatternSet &patterns);

/// The first op in `root` that needs scalable vectors, or null.
Operation *findScalableOp(Operation *root);

/// Reports the first op in `root` that `target` does not take, with `goal` at
/// the end of the message.
LogicalResult verifyConverted(Operation *root, const ConversionTarget &target,
                              StringRef goal);

} // namespace mlir::kin

#endif // KIN_CONVERSION_LLVMCOMMON_TOLLVM_H

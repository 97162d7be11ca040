//===- Kernel.h - What the lowerings of kernels share -----------*- C++ -*-===//

#ifndef KIN_CODEGEN_KERNEL_H
#define KIN_CODEGEN_KERNEL_H

#include "Codegen/Emitter.h"
#include "Codegen/Inliner.h"

namespace mlir::kin {

/// A copy of the kernel instance `kernel`, outside any module, in which:
///
/// - the body is one block;
/// - every function that takes the item, or holds a collective or a
///   `kin.group_memory` at any depth, is inlined;
/// - the item is used only by `kin.id`, `kin.range` and collectives;
/// - only `scf.for`, `scf.while`, `scf.if` and `scf.index_switch` enclose a
///   collective;
/// - `emitGroupMemorySizes` can compute the sizes of each `kin.group_memory`.
///
/// Emits an error and returns null if there is no such copy. The inliner's
/// `eraseUnusedCallees` erases the instance once nothing names it.
OwningOpRef<func::FuncOp> flattenKernel(func::FuncOp kernel, Inliner &inliner);

/// Emits an error if `root`, which no kernel reaches, holds a
/// `kin.group_memory`.
LogicalResult verifyNoGroupMemory(Operation *root);

/// The ops that compute the dynamic sizes of `op`, each after those that it
/// uses. They end at the function's arguments, or at an op that a launch cannot
/// compute, which is included.
SetVector<Operation *> getSizeSlice(GroupMemoryOp op);

/// Emits an error unless a launch can compute the sizes of `op`.
LogicalResult verifyGroupMemorySizes(GroupMemoryOp op);

/// Computes and checks the dynamic sizes of `op`, which is in a flattened
/// kernel, for a launch with these operands.
Values emitGroupMemorySizes(Emitter &b, GroupMemoryOp op, ValueRange range,
                            ValueRange local, ValueRange arguments);

/// What `op` gives in a launch with these sizes.
Value emitRange(Emitter &b, RangeOp op, ValueRange range, ValueRange local);

} // namespace mlir::kin

#endif // KIN_CODEGEN_KERNEL_H

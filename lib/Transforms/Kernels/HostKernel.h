//===- HostKernel.h - A kernel as one host launch runs it -------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_KERNELS_HOSTKERNEL_H
#define KIN_TRANSFORMS_KERNELS_HOSTKERNEL_H

#include "Codegen/Kernel.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// Emits a launch's work before it. The kernel is a *prepared* copy: flattened,
/// specialized to the launch's constants, simplified, and with no parallel
/// loop.
using LowerLaunchFn =
    function_ref<LogicalResult(LaunchOp, func::FuncOp kernel, Inliner &)>;

/// Replaces each launch on the host with what `lower` emits, and then erases
/// the kernels. Without `inlineAllCalls`, a kernel keeps the calls that it can.
LogicalResult lowerHostLaunches(ModuleOp module, const ModuleHardware &hardware,
                                bool inlineAllCalls, LowerLaunchFn lower);

/// Whether the items of a prepared kernel are best run a group at a time.
bool needsGroups(func::FuncOp kernel, LaunchOp launch);

/// Emits a prepared kernel that needs no groups as a loop over the range.
scf::ParallelOp emitRangeLoop(Emitter &b, func::FuncOp kernel, LaunchOp launch);

/// Runs `emit` in a branch that is taken if `launch` has any work items. An
/// empty range does nothing, not even check the sizes of its group memory.
LogicalResult emitUnlessEmpty(Emitter &b, LaunchOp launch,
                              function_ref<LogicalResult()> emit);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_KERNELS_HOSTKERNEL_H

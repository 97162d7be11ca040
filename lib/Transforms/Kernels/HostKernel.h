//===- HostKernel.h - A kernel as one host launch runs it -------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_KERNELS_HOSTKERNEL_H
#define KIN_TRANSFORMS_KERNELS_HOSTKERNEL_H

#include "Codegen/Kernel.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// A copy of the kernel of `launch`, flattened, specialized to the launch's
/// constants and simplified, in which one thread runs each work item. Calls
/// that stay on `inlinedOn` are inlined too, if that is given. Emits an error
/// and returns null if the kernel cannot run on the host.
OwningOpRef<func::FuncOp> prepareKernel(LaunchOp launch, SymbolTable &symbols,
                                        Inliner &inliner,
                                        const HardwareNode *inlinedOn);

/// Whether the items of a prepared kernel are best run a group at a time.
bool needsGroups(func::FuncOp kernel, LaunchOp launch);

/// Emits a prepared kernel that needs no groups as a loop over the range.
scf::ParallelOp emitRangeLoop(Emitter &b, func::FuncOp kernel, LaunchOp launch);

/// Runs `emit` in a branch that is taken if `launch` has any work items. An
/// empty range does nothing, not even check the sizes of its group memory.
void emitUnlessEmpty(Emitter &b, LaunchOp launch, function_ref<void()> emit);

/// Replaces `loop` by loops that one thread runs in order.
void serialize(scf::ParallelOp loop);

/// Replaces each `kin.specialize` for the host by a private function that
/// launches its instance, so that lowering reports that instance's errors.
void expandSpecializations(ModuleOp module, const ModuleHardware &hardware,
                           SymbolTable &symbols);

/// Whether `function` is a kernel, or can only be a part of one.
bool isKernelCode(FunctionOpInterface function);

/// Erases the host functions that lowering has left unused. Emits an error if
/// a part of a kernel remains.
LogicalResult finishKernels(ModuleOp module, const ModuleHardware &hardware,
                            Inliner &inliner);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_KERNELS_HOSTKERNEL_H

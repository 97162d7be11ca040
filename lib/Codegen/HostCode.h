//===- HostCode.h - Finds the code that a pass lowers -----------*- C++ -*-===//

#ifndef KIN_CODEGEN_HOSTCODE_H
#define KIN_CODEGEN_HOSTCODE_H

#include "kin/Dialect/ModuleHardware.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::kin {

/// Whether `root`, a block or a region, holds an op that `matches`, at any
/// depth.
bool containsOpIf(auto &root, auto matches) {
  auto visit = [&](Operation *op) {
    return matches(op) ? WalkResult::interrupt() : WalkResult::advance();
  };
  return root.walk(visit).wasInterrupted();
}

template <typename... Ops>
bool containsOp(auto &root) {
  return containsOpIf(root, llvm::IsaPred<Ops...>);
}

/// Visits `root` and the ops in it, outer ones first, until one fails.
LogicalResult visitUntilFailure(Operation *root,
                                function_ref<LogicalResult(Operation *)> visit);

/// Starts the error "cannot lower 'name'", for the caller to give the reason.
InFlightDiagnostic emitCannotLower(Operation *op);

/// The first type of an operand or a result of `op` that `matches`, or null.
Type findType(Operation *op, function_ref<bool(Type)> matches);

/// Visits each module nested in `root`, and then `root`, until one fails.
LogicalResult forEachModule(
    ModuleOp root,
    function_ref<LogicalResult(ModuleOp, const ModuleHardware &)> visit);

/// The functions of `module` that have a body and are on the host back end.
SmallVector<FunctionOpInterface>
getHostFunctions(ModuleOp module, const ModuleHardware &hardware);

/// Whether Kin's own passes lower the code for `node`: on the host, through
/// the GPU dialect, or as the host's calls of a device's library.
bool usesSharedLowering(MLIRContext *context, const HardwareNode &node);

/// The functions of `module` that those passes lower.
SmallVector<FunctionOpInterface>
getLoweredFunctions(ModuleOp module, const ModuleHardware &hardware);

/// The hardware that runs the callee of `op`, a site or a parallel loop.
const HardwareNode &getPlacement(Operation *op, const ModuleHardware &hardware);

/// The hardware that is given work by `op`: a site, a call or a
/// `gpu.launch_func`. Null for any other op, or if that hardware has no driver.
const HardwareNode *getGPU(Operation *op, const SymbolTable &symbols,
                           const ModuleHardware &hardware);

/// Whether `op` is a call that the host makes of a library, with its arrays on
/// a device.
bool isLibraryCall(Operation *op);

/// The node that names the device of `node`: its first ancestor with the same
/// driver and back end, or else itself.
const HardwareNode &getDeviceNode(MLIRContext *context,
                                  const HardwareNode &node);

/// The CPU whose instructions run the callee of `op`, if it is on the host back
/// end.
const HardwareNode &getRunningCPU(Operation *op,
                                  const ModuleHardware &hardware);

/// Marks `function` as compiled for `node`, with nothing left to dispatch.
void markLowered(Operation *function, const HardwareNode &node);

} // namespace mlir::kin

#endif // KIN_CODEGEN_HOSTCODE_H

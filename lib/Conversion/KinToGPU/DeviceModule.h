//===- DeviceModule.h - The gpu.module of one node --------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOGPU_DEVICEMODULE_H
#define KIN_CONVERSION_KINTOGPU_DEVICEMODULE_H

#include "Conversion/KinToGPU/DeviceFailures.h"
#include "kin/Backend/GPUBackend.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace mlir::kin {

/// Gathers the code for one node, in the ops that its back end takes.
class DeviceModule {
public:
  DeviceModule(SymbolTable &hostSymbols, const HardwareNode &node,
               const GPUBackend &backend);

  const HardwareNode &getNode() const { return node; }
  const GPULimits &getLimits() const { return limits; }
  DeviceFailureLowering &getFailures() { return failures; }

  /// An empty entry point for the kernel instance `instance`.
  gpu::GPUFuncOp addKernel(func::FuncOp instance, TypeRange parameters);

  /// Rewrites `kernel`, except for its checks, and copies in what it refers to.
  /// Emits an error for what the device cannot do.
  LogicalResult legalize(gpu::GPUFuncOp kernel);

private:
  LogicalResult legalizeBody(FunctionOpInterface function);
  LogicalResult verifyOp(Operation *op) const;
  /// Copies the host's symbol `name`. Returns null after an error at `user`.
  Operation *importSymbol(StringAttr name, Operation *user);
  LogicalResult verifyNoRecursion(gpu::GPUFuncOp kernel) const;

  SymbolTable &hostSymbols;
  const HardwareNode &node;
  const GPUBackend &backend;
  GPULimits limits;
  FrozenRewritePatternSet simplifications;
  gpu::GPUModuleOp module;
  SymbolTable symbols;
  DeviceFailureLowering failures;
};

/// Erases `#kin.device` from every type in `root`, and dispatch's marks.
void eraseHostMarks(Operation *root);

/// Turns the parallel loops, maps, reductions and copies in `function` into
/// loops that one work item runs. In SerialLoops.cpp.
void expandToSerialLoops(Operation *function);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_DEVICEMODULE_H

//===- LoweringPass.h - The base of the lowering passes ---------*- C++ -*-===//

#ifndef KIN_CODEGEN_LOWERINGPASS_H
#define KIN_CODEGEN_LOWERINGPASS_H

#include "Codegen/HostCode.h"
#include "mlir/Pass/Pass.h"

// The dialects that kin/Transforms/PassBase.td lists.
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::kin {

/// A pass that runs on each nested module, and then on the root.
class LoweringPass : public OperationPass<ModuleOp> {
protected:
  using OperationPass::OperationPass;

  virtual LogicalResult runOnModule(ModuleOp module,
                                    const ModuleHardware &hardware) = 0;

  void runOnOperation() final {
    if (failed(forEachModule(
            getOperation(), std::bind_front(&LoweringPass::runOnModule, this))))
      signalPassFailure();
  }
};

} // namespace mlir::kin

#endif // KIN_CODEGEN_LOWERINGPASS_H

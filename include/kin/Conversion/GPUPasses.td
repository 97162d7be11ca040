//===- GPUPasses.td - The GPU dialect stage ----------------*- tablegen -*-===//

#ifndef KIN_CONVERSION_GPUPASSES_TD
#define KIN_CONVERSION_GPUPASSES_TD

include "mlir/Pass/PassBase.td"

def OutlineGPUPass : Pass<"kin-outline-gpu", "::mlir::ModuleOp"> {
  let summary = "Turns the work for GPU back ends into the GPU dialect";
  let description = [{
    Expects a resolved module with its checks and transfers inserted. Each
    launch, map, reduction and call that host code gives to such hardware
    becomes `gpu.launch_func`, and the code for each node becomes one
    `gpu.module` that holds only upstream ops. No function for that hardware is
    left outside it. docs/gpu.md has the contract with the back ends.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::kin::KinDialect",
    "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect",
  ];
}

#endif // KIN_CONVERSION_GPUPASSES_TD

//===- GPUPasses.td - The GPU dialect stage ----------------*- tablegen -*-===//

#ifndef KIN_CONVERSION_GPUPASSES_TD
#define KIN_CONVERSION_GPUPASSES_TD

include "mlir/Pass/PassBase.td"

def OutlineGPUPass : Pass<"kin-outline-gpu", "::mlir::ModuleOp"> {
  let summary = "Turns the work for GPU back ends into the GPU dialect";
  let description = [{
    Expects a resolved module with its checks and transfers inserted.
  }];
  let dependentDialects = [
    "::mlir::gpu::GPUDialect",
    "::mlir::kin::KinDialect",
  ];
}

#endif // KIN_CONVERSION_GPUPASSES_TD

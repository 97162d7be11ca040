//===- DevicePasses.td - The host's side of a device -------*- tablegen -*-===//

#ifndef KIN_CONVERSION_DEVICEPASSES_TD
#define KIN_CONVERSION_DEVICEPASSES_TD

include "mlir/Pass/PassBase.td"

def InsertTransfersPass : Pass<"kin-insert-transfers", "::mlir::ModuleOp"> {
  let summary = "Moves plain arrays to the devices that work on them, and back";
  let description = [{
    Expects a resolved module. Afterwards each array of a launch, a map, a
    reduction or a call for a GPU back end is on its device, and device memory
    is managed by `gpu.alloc`, `gpu.memcpy` and `gpu.dealloc`. A public function
    on such hardware becomes a host function that calls it.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false",
           "Say of each array whether it is copied in and back, and why">,
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::kin::KinDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def LowerDeviceCallsPass : Pass<"kin-lower-device-calls", "::mlir::ModuleOp"> {
  let summary = "Turns the host's GPU ops into calls of the runtime";
  let description = [{
    Expects each `gpu.module` to have become a `gpu.binary`. Embeds the binaries
    that are launched, and leaves no `#kin.device`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
  ];
}

#endif // KIN_CONVERSION_DEVICEPASSES_TD

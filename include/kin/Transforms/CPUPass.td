//===- CPUPass.td - What the passes of kin_cpu share -------*- tablegen -*-===//

#ifndef KIN_TRANSFORMS_CPUPASS_TD
#define KIN_TRANSFORMS_CPUPASS_TD

include "mlir/Pass/PassBase.td"

// A pass that inlines and simplifies the bodies of parallel ops.
class CPUPass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::complex::ComplexDialect", "::mlir::kin::KinDialect",
    "::mlir::kin::cpu::CPUDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect",
  ];
}

def ExplainVectorization : Option<"explain", "explain", "bool", "false",
    "Say of each loop how it is vectorized, or why it is not">;

def CheckBarriers : Option<"check", "check", "bool", "false",
    "Make a barrier that not every work item reaches an error">;

#endif // KIN_TRANSFORMS_CPUPASS_TD

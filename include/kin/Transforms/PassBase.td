//===- PassBase.td - What the lowering passes share --------*- tablegen -*-===//

#ifndef KIN_TRANSFORMS_PASSBASE_TD
#define KIN_TRANSFORMS_PASSBASE_TD

include "mlir/Pass/PassBase.td"

// A pass that lowers each module in turn: see lib/Codegen/LoweringPass.h. Every
// lowering pipeline loads these dialects, so sharing the list costs no time.
class LoweringPass<string name, list<string> moreDialects = []>
    : PassBase<name, "::mlir::kin::LoweringPass"> {
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::complex::ComplexDialect",
    "::mlir::kin::KinDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect",
  ] # moreDialects;
}

class CPUPass<string name> : LoweringPass<name, ["::mlir::kin::cpu::CPUDialect"]>;
class TensorPass<string name>
    : LoweringPass<name, ["::mlir::bufferization::BufferizationDialect",
                          "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"]>;
class GPUPass<string name> : LoweringPass<name, ["::mlir::gpu::GPUDialect"]>;

def ExplainVectorization : Option<"explain", "explain", "bool", "false",
    "Say of each loop how it is vectorized, or why it is not">;

def ExplainLoops : Option<"explain", "explain", "bool", "false",
    "Say what is done with each loop, and what stands in the way">;

def CheckBarriers : Option<"check", "check", "bool", "false",
    "Make a barrier that not every work item reaches an error">;

#endif // KIN_TRANSFORMS_PASSBASE_TD

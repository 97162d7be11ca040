//===- Passes.td - Lowering passes -------------------------*- tablegen -*-===//

#ifndef KIN_CONVERSION_PASSES_TD
#define KIN_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def MathToSleefPass : Pass<"kin-math-to-sleef", "::mlir::ModuleOp"> {
  let summary = "Lowers math functions to SLEEF calls and inline routines";
  let description = [{
    Replaces each `math` op that LLVM would not compile exactly, in the
    functions of the module, with code for the CPU that runs the function. A
    scalar and every lane of a vector get the same bits. Results are within
    1 ULP, or 4 ULP if the op has the `afn` flag.

    Operands are scalars or fixed-size vectors of `f16`, `bf16`, `f32` or
    `f64`; anything else is an error. The pass leaves `arith`, `scf`, `vector`
    and `llvm` ops, and the exact `math` ops that `--convert-to-llvm` lowers.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::kin::KinDialect",
    "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect",
  ];
}

#endif // KIN_CONVERSION_PASSES_TD

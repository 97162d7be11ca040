//===- LinkPasses.td - Calls of linked code ----------------*- tablegen -*-===//

#ifndef KIN_CONVERSION_LINKPASSES_TD
#define KIN_CONVERSION_LINKPASSES_TD

include "mlir/Pass/PassBase.td"

def LowerLinkedCallsPass : Pass<"kin-lower-linked-calls", "::mlir::ModuleOp"> {
  let summary = "Gives the host's calls of `kin.link` functions the C ABI";
  let description = [{
    Expects a resolved module whose device code has been compiled. Each linked
    declaration that the host uses becomes the `llvm.func` that C's compiler
    would make, and keeps its `kin.link`; the others are erased. A memref is
    passed as the address of its first element. A `func.constant` gets a
    function of the declared type that makes the call.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::complex::ComplexDialect",
    "::mlir::memref::MemRefDialect",
  ];
}

#endif // KIN_CONVERSION_LINKPASSES_TD

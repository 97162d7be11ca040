//===- LinkPasses.td - Calls of linked code ----------------*- tablegen -*-===//

#ifndef KIN_CONVERSION_LINKPASSES_TD
#define KIN_CONVERSION_LINKPASSES_TD

include "mlir/Pass/PassBase.td"

def LowerLinkedCallsPass : Pass<"kin-lower-linked-calls", "::mlir::ModuleOp"> {
  let summary = "Gives the host's calls of `kin.link` functions the C ABI";
  let description = [{
    Expects a resolved module.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
  ];
}

#endif // KIN_CONVERSION_LINKPASSES_TD

//===- Passes.td - Upstream's passes, corrected ------------*- tablegen -*-===//

#ifndef KIN_CORRECTIONS_PASSES_TD
#define KIN_CORRECTIONS_PASSES_TD

include "mlir/Pass/PassBase.td"

class CorrectionPass<string name> : Pass<name> {
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect",
  ];
}

def CorrectOpsPass : CorrectionPass<"kin-correct-ops"> {
  let summary = "Rewrites the ops that upstream lowers wrongly";
  let description = [{
    Runs straight after dispatch, before anything folds. Leaves no `vector.mask`.
  }];
}

def AffineToSCFPass : CorrectionPass<"kin-affine-to-scf"> {
  let summary = "Lowers the affine dialect to scf and arith";
  let description = [{
    Stands for `--lower-affine`.
  }];
}

def ExpandAllocationsPass : CorrectionPass<"kin-expand-allocations"> {
  let summary = "Expands clones, deallocations and reallocations";
  let description = [{
    Stands for `--convert-bufferization-to-memref` and `--expand-realloc`.
  }];
}

def ExpandAccessesPass : CorrectionPass<"kin-expand-accesses"> {
  let summary = "Unrolls vector transfers, and expands views";
  let description = [{
    Stands for `--convert-vector-to-scf` and `--expand-strided-metadata`.
  }];
}

def ExpandVectorsPass : CorrectionPass<"kin-expand-vectors"> {
  let summary = "Leaves only the vector ops that LLVM has";
  let description = [{
    Stands for the rewrites that `--convert-vector-to-llvm` starts with.
  }];
}

def SCFToBranchesPass : CorrectionPass<"kin-scf-to-branches"> {
  let summary = "Lowers the scf dialect to cf";
  let description = [{
    Stands for `--convert-scf-to-cf`. A loop's counter never wraps around.
  }];
}

#endif // KIN_CORRECTIONS_PASSES_TD

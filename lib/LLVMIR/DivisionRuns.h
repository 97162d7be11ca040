//===- DivisionRuns.h - Keeps LLVM linear in divisions ----------*- C++ -*-===//

#ifndef KIN_LLVMIR_DIVISIONRUNS_H
#define KIN_LLVMIR_DIVISIONRUNS_H

#include "llvm/IR/PassManager.h"

namespace mlir::kin {

/// Outlines a function that has very many integer divisions, piece by piece.
/// Each division's checks are facts about its operands, all of which LLVM reads
/// again at every later use, and its SLP vectorizer tries every window of their
/// sum. A call costs little beside the divisions of a piece.
struct CutDivisionRunsPass : llvm::PassInfoMixin<CutDivisionRunsPass> {
  static llvm::PreservedAnalyses run(llvm::Module &module,
                                     llvm::ModuleAnalysisManager &analyses);
};

} // namespace mlir::kin

#endif // KIN_LLVMIR_DIVISIONRUNS_H

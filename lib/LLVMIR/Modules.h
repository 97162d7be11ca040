//===- Modules.h - Reads, links and optimizes LLVM modules ------*- C++ -*-===//

#ifndef KIN_LLVMIR_MODULES_H
#define KIN_LLVMIR_MODULES_H

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Error.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace llvm {
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace llvm::kin {

std::string formatDiagnostic(const DiagnosticInfo &info);

/// Has `context` add each error to `errors`, and drop its other diagnostics. By
/// default it would print the error and end the process.
void collectErrors(LLVMContext &context, std::string &errors);

/// Translates a module of the LLVM dialect for `machine`. Emits an error and
/// returns null on failure.
std::unique_ptr<Module> translate(mlir::Operation *source,
                                  const TargetMachine &machine,
                                  LLVMContext &context, StringRef name,
                                  bool verifies);

Error verify(const Module &module);

/// The architecture that `contents` is for, if it is bitcode that can be read.
std::optional<Triple::ArchType> getBitcodeArch(StringRef contents);

/// Whether `contents` is bitcode for one of `archs`, or names no architecture.
/// Bitcode that cannot be read counts too, so that the linker says why.
bool isBitcodeFor(StringRef contents, ArrayRef<Triple::ArchType> archs);

/// Links `other` into `module`, whose target it takes on. `flags` are those of
/// `llvm::Linker`.
Error linkInto(Module &module, std::unique_ptr<Module> other,
               unsigned flags = 0);

/// Runs `passes` with fresh analyses. If `isFreestanding`, as a device's code
/// is, they call no function of the C library.
void runPasses(Module &module, PassBuilder &builder, ModulePassManager passes,
               bool isFreestanding);

/// What passes need, for a caller that runs them itself.
struct Analyses {
  Analyses(Module &module, PassBuilder &builder, bool isFreestanding);

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraphs;
  ModuleAnalysisManager modules;
};

/// Marks a function `noinline` at intervals along each long chain of calls.
void cutCallChains(Module &module);

/// Has a function whose only caller does little else inlined before anything is
/// optimized. LLVM would otherwise optimize it again for each such wrapper.
void inlineIntoWrappers(Module &module);

/// Outlines a function that has very many integer divisions, piece by piece.
struct CutDivisionRunsPass : PassInfoMixin<CutDivisionRunsPass> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses);
};

} // namespace llvm::kin

#endif // KIN_LLVMIR_MODULES_H

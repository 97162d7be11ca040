//===- CallChains.h - Keeps LLVM's inliner linear ---------------*- C++ -*-===//

#ifndef KIN_LLVMIR_CALLCHAINS_H
#define KIN_LLVMIR_CALLCHAINS_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::kin {

/// Marks a function `noinline` at intervals along each long chain of calls.
/// LLVM inlines from the leaves, and at each link simplifies all that it has
/// gathered, so its time grows with the square of a chain's length.
void cutCallChains(llvm::Module &module);

} // namespace mlir::kin

#endif // KIN_LLVMIR_CALLCHAINS_H

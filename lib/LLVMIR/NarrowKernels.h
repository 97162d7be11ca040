//===- NarrowKernels.h - Kernels that count in 32 bits ----------*- C++ -*-===//

#ifndef KIN_LLVMIR_NARROWKERNELS_H
#define KIN_LLVMIR_NARROWKERNELS_H

#include "llvm/IR/Function.h"
#include "llvm/Passes/PassBuilder.h"

namespace llvm::kin {

/// What the narrow copy of a kernel may assume of each launch.
struct NarrowLimits {
  /// There are fewer groups than this along each axis.
  uint64_t groups;
  /// Each array ends within this many bytes of its pointer, and none starts
  /// before it.
  uint64_t arrayBytes;
};

/// Adds a copy of the optimized `kernel`, called `name`, that computes its
/// indices in 32 bits. Returns a bound that each parameter must be below, as an
/// unsigned number, or 0 for any value. Adds and returns nothing if the copy
/// would save little.
std::optional<SmallVector<int64_t>> addNarrowKernel(Function &kernel,
                                                    const Twine &name,
                                                    NarrowLimits limits,
                                                    PassBuilder &builder);

} // namespace llvm::kin

#endif // KIN_LLVMIR_NARROWKERNELS_H

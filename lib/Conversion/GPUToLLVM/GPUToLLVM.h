//===- GPUToLLVM.h - Device code to the LLVM dialect ------------*- C++ -*-===//
//
// The lowering of a `gpu.module` that every back end shares. It knows no
// vendor: a back end describes its own in a `DeviceTarget`.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_GPUTOLLVM_GPUTOLLVM_H
#define KIN_CONVERSION_GPUTOLLVM_GPUTOLLVM_H

#include "Conversion/AtomicsToLLVM/AtomicsToLLVM.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"

#include <functional>

namespace mlir::kin {

/// LLVM's numbers for the kinds of memory.
struct AddressSpaces {
  /// Reaches all of the others. A memref with no memory space points here.
  unsigned generic = 0;
  /// What a kernel's parameters point to.
  unsigned global = 1;
  unsigned workgroup = 3;
  /// Holds private arrays.
  unsigned stack = 0;
  /// Holds each `memref.global`.
  unsigned constant = 1;
};

struct DeviceTarget {
  AddressSpaces spaces;
  AtomicTarget atomics;
  /// Whether two numbers are moved at once only if the pair is aligned.
  bool needsAlignedPairs = false;

  /// Works around what the vendor's math library gets wrong. May be empty.
  std::function<void(Operation *)> correctMathOp;

  /// Adds the patterns for the GPU dialect and for math, and makes what they
  /// create legal. They win over the shared patterns for the same op. A math op
  /// that they leave becomes LLVM's intrinsic, unless that is made illegal.
  std::function<void(LLVMTypeConverter &, RewritePatternSet &,
                     ConversionTarget &)>
      populatePatterns;
};

/// Adds the passes that take a `gpu.module` from `--kin-to-gpu` to the LLVM
/// dialect and the vendor's. Only kernels stay visible. A declaration gets the
/// C ABI and keeps its `kin.link`.
void buildGPUToLLVMPipeline(OpPassManager &pm, const DeviceTarget &target);

/// The dialects that those passes create.
void getGPUToLLVMDialects(DialectRegistry &registry);

} // namespace mlir::kin

#endif // KIN_CONVERSION_GPUTOLLVM_GPUTOLLVM_H

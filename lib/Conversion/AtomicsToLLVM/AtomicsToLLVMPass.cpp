//===- AtomicsToLLVMPass.cpp - The pass kin-atomics-to-llvm ---------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/LoweringPass.h"
#include "Conversion/AtomicsToLLVM/AtomicsToLLVM.h"

namespace mlir::kin {
#define GEN_PASS_DEF_ATOMICSTOLLVMPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

namespace {
struct AtomicsToLLVMPass : kin::impl::AtomicsToLLVMPassBase<AtomicsToLLVMPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    return lowerKinAtomics(module, hardware);
  }
};
} // namespace

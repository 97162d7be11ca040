//===- OutlineParallel.cpp - The pass kin-outline-parallel ----------------===//

#include "Conversion/KinToParallel/OutlineParallel.h"

#include "mlir/Pass/PassManager.h"

namespace mlir::kin {
#define GEN_PASS_DEF_OUTLINEPARALLELPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

void kin::addOutliningPasses(OpPassManager &pm, bool explain) {
  pm.addPass(createOutlineCPUPass());
  pm.addPass(createVectorizePass({.explain = explain}));
  // The vectorizer knows Kin's atomics, and not LLVM's.
  pm.addPass(createAtomicsToLLVMPass());
}

namespace {
struct OutlineParallelPass
    : kin::impl::OutlineParallelPassBase<OutlineParallelPass> {
  using Base::Base;

  OpPassManager buildPipeline() const {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createSplitKernelsPass({.check = check}));
    addOutliningPasses(pm, explain);
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    buildPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    OpPassManager pm = buildPipeline();
    if (failed(runPipeline(pm, getOperation())))
      signalPassFailure();
  }
};
} // namespace

//===- Vectorize.cpp - The pass kin-vectorize -----------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Transforms/Vectorize/Loops.h"
#include "Transforms/Vectorize/Reductions.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-vectorize"

namespace mlir::kin {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumVectorized, "Loops and reductions put on vector lanes");
STATISTIC(NumScalar, "Loops and reductions left scalar");

static void vectorizeOp(Operation *op, const HardwareNode &cpu, bool explain) {
  auto report = [&](StringRef what, const std::optional<Obstacle> &obstacle,
                    int64_t width) {
    ++(obstacle ? NumScalar : NumVectorized);
    std::string outcome =
        obstacle ? " is not vectorized: " + obstacle->reason
                 : llvm::formatv(" is vectorized: {0} lanes on {1}", width,
                                 cpu.getName());
    LLVM_DEBUG(llvm::dbgs() << op->getLoc() << ": " << what << outcome << "\n");
    auto loop = dyn_cast<cpu::SimdOp>(op);
    if (!explain || (loop && loop.getLanes()))
      return;
    InFlightDiagnostic remark = emitRemark(op->getLoc(), what + outcome);
    if (obstacle && obstacle->loc != op->getLoc())
      remark.attachNote(obstacle->loc) << "the obstacle is here";
  };
  if (auto reduction = dyn_cast<cpu::ReduceOp>(op))
    reduction.replaceAllUsesWith(vectorizeReduction(reduction, report));
  else
    vectorizeLoop(cast<cpu::SimdOp>(op), cpu, report);
  op->erase();
}

namespace {
struct VectorizePass : kin::impl::VectorizePassBase<VectorizePass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    for (Operation *function : getHostFunctions(module, hardware))
      function->walk([&](Operation *op) {
        if (isa<cpu::SimdOp, cpu::ReduceOp>(op))
          vectorizeOp(op, getRunningCPU(op, hardware), explain);
      });
    return success();
  }
};
} // namespace

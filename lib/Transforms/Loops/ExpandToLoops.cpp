//===- ExpandToLoops.cpp - The pass kin-expand-to-loops -------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Codegen/ParallelLoops.h"
#include "Transforms/Loops/Expansions.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"

namespace mlir::kin {
#define GEN_PASS_DEF_EXPANDTOLOOPSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

namespace {
struct ExpandToLoopsPass : kin::impl::ExpandToLoopsPassBase<ExpandToLoopsPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    for (Operation *function : getLoweredFunctions(module, hardware))
      if (function->walk(expand).wasInterrupted())
        return failure();
    return success();
  }

  static WalkResult expand(Operation *op) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op);
        structured && structured.hasPureBufferSemantics())
      return expandLinalgOp(structured);
    if (auto forall = dyn_cast<scf::ForallOp>(op))
      return expandForall(forall);
    if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op))
      expandSoftmax(softmax);
    else if (isa_and_present<index::IndexDialect>(op->getDialect()))
      expandIndexOp(op);
    return WalkResult::advance();
  }
};
} // namespace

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
    SetVector<Operation *> elementCode =
        findCallees(SymbolTable(module), llvm::IsaPred<DispatchSite>);
    for (Operation *function : getLoweredFunctions(module, hardware)) {
      bool hasSteps =
          !elementCode.contains(function) &&
          hardware.getHardware(function).getBackend() == kHostBackend;
      function->walk([&](linalg::SoftmaxOp op) {
        if (op.hasPureBufferSemantics())
          hasSteps ? decomposeSoftmax(op) : expandSoftmax(op);
      });
      if (function->walk([&](Operation *op) { return expand(op, hasSteps); })
              .wasInterrupted())
        return failure();
    }
    return success();
  }

  static WalkResult expand(Operation *op, bool hasSteps) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op);
        structured && structured.hasPureBufferSemantics()) {
      checkShapes(structured);
      // Effects in the body, such as printing, keep their order.
      bool isIndependent = hasIndependentBody(structured);
      return hasSteps && isIndependent
                 ? success()
                 : expandLinalgOp(structured, isIndependent);
    }
    if (auto forall = dyn_cast<scf::ForallOp>(op))
      return expandForall(forall);
    if (isa_and_present<index::IndexDialect>(op->getDialect()))
      expandIndexOp(op);
    return WalkResult::advance();
  }
};
} // namespace

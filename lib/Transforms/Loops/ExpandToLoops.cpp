//===- ExpandToLoops.cpp - The pass kin-expand-to-loops -------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Codegen/Outline.h"
#include "Codegen/ParallelLoops.h"
#include "Dispatch/Sites.h"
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
    RuntimeSymbols symbols(module);
    FunctionTable functions(symbols);
    // Loops could not carry such an op's hardware.
    for (Operation *function : getHostFunctions(module, hardware))
      function->walk([&](linalg::LinalgOp op) {
        if (!isPlaced(op) || hasIndependentBody(op, /*isOnHost=*/false))
          return;
        checkShapes(op);
        functions.movePlaced(op, hardware.getHardware(op));
      });

    SetVector<Operation *> elementCode =
        findCallees(symbols.getTable(), llvm::IsaPred<DispatchSite>);
    for (Operation *function : getLoweredFunctions(module, hardware)) {
      bool hasSteps = !elementCode.contains(function);
      bool isOnHost =
          hardware.getHardware(function).getBackend() == kHostBackend;
      function->walk([&](linalg::SoftmaxOp op) {
        // A work item cannot allocate.
        bool mayAllocate =
            isOnHost || !(op->getParentOfType<scf::ForallOp>() ||
                          op->getParentOfType<scf::ParallelOp>());
        if (!op.hasPureBufferSemantics())
          return;
        if (hasSteps && mayAllocate)
          decomposeSoftmax(op);
        else
          expandSoftmax(op);
      });
      if (function
              ->walk([&](Operation *op) {
                return expand(op, hasSteps || isPlaced(op),
                              isOnHost && !isPlaced(op));
              })
              .wasInterrupted())
        return failure();
    }
    return success();
  }

  static WalkResult expand(Operation *op, bool hasSteps, bool isOnHost) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op);
        structured && structured.hasPureBufferSemantics()) {
      checkShapes(structured);
      // Effects in the body, such as printing, keep their order.
      if (!hasIndependentBody(structured, isOnHost))
        return expandLinalgOp(structured, Parallelism::Never);
      return hasSteps ? success()
                      : expandLinalgOp(structured, Parallelism::IfLarge);
    }
    if (auto forall = dyn_cast<scf::ForallOp>(op))
      return expandForall(forall);
    if (isa_and_present<index::IndexDialect>(op->getDialect()))
      expandIndexOp(op);
    return WalkResult::advance();
  }
};
} // namespace

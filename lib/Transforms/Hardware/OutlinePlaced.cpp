//===- OutlinePlaced.cpp - Gives placed loops functions of their own ------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Codegen/Outline.h"
#include "Dispatch/Sites.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::kin {
#define GEN_PASS_DEF_OUTLINEPLACEDPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// Whether Kin generates the code of `op` where it stands: as a kernel, or for
/// hardware that runs on the CPU of the code around it.
static bool isGeneratedInPlace(Operation *op, const HardwareNode &node) {
  auto softmax = dyn_cast<linalg::SoftmaxOp>(op);
  return (isa<linalg::LinalgOp>(op) ||
          (softmax && softmax.hasPureTensorSemantics())) &&
         usesSharedLowering(op->getContext(), node) && node.getTriple().empty();
}

namespace {
struct OutlinePlacedPass : kin::impl::OutlinePlacedPassBase<OutlinePlacedPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    SmallVector<Operation *> placed;
    for (auto function : module.getOps<FunctionOpInterface>())
      function->walk([&](Operation *op) {
        if (isPlaced(op) && !isGeneratedInPlace(op, hardware.getHardware(op)))
          placed.push_back(op);
      });
    if (placed.empty())
      return success();
    RuntimeSymbols symbols(module);
    FunctionTable functions(symbols);
    for (Operation *op : placed)
      functions.movePlaced(op, hardware.getHardware(op));
    return success();
  }
};
} // namespace

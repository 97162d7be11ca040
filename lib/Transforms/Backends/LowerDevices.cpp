//===- LowerDevices.cpp - Runs each back end's own passes -----------------===//

#include "Transforms/Backends/Passes.h"

#include "Codegen/LoweringPass.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::kin;

/// The first site or function whose back end has passes of its own, and its
/// node.
static std::pair<Operation *, const HardwareNode *>
findDeviceCode(ModuleOp module, const ModuleHardware &hardware) {
  std::pair<Operation *, const HardwareNode *> found;
  auto consider = [&](Operation *op, const HardwareNode &node) {
    if (!found.first && !usesSharedLowering(op->getContext(), node))
      found = {op, &node};
  };
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (function.isExternal())
      continue;
    consider(function, hardware.getHardware(function));
    function->walk([&](DispatchSite site) {
      consider(site, getPlacement(site, hardware));
    });
  }
  return found;
}

namespace {
struct LowerDevicesPass : PassWrapper<LowerDevicesPass, LoweringPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerDevicesPass)

  StringRef getArgument() const override { return "kin-lower-devices"; }
  StringRef getDescription() const override {
    return "Runs the passes of each back end that has code in the module";
  }

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    SmallPtrSet<const Backend *, 4> finished;
    while (true) {
      auto [op, node] = findDeviceCode(module, hardware);
      if (!op)
        return success();
      const Backend *backend = lookupBackend(&getContext(), *node);
      if (!backend || !finished.insert(backend).second)
        return emitError(op->getLoc(), "cannot lower code for ")
               << node->getName() << ": the back end '" << node->getBackend()
               << (backend ? "' left it behind" : "' is not available");
      OpPassManager pm(ModuleOp::getOperationName());
      backend->buildDevicePipeline(pm);
      if (failed(runPipeline(pm, module)))
        return failure();
    }
  }
};
} // namespace

std::unique_ptr<Pass> kin::createLowerDevicesPass() {
  return std::make_unique<LowerDevicesPass>();
}

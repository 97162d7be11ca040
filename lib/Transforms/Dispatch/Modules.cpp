//===- Modules.cpp - Runs a pass on nested modules too --------------------===//

#include "Transforms/Dispatch/Modules.h"

#include "mlir/IR/Threading.h"

#include <atomic>

using namespace mlir;

LogicalResult kin::forEachModule(ModuleOp root,
                                 function_ref<LogicalResult(ModuleOp)> action) {
  SmallVector<ModuleOp> level = {root};
  while (!level.empty()) {
    // Siblings carry on after a failure, so that errors do not depend on
    // timing.
    std::atomic<bool> hasFailed = false;
    parallelForEach(root.getContext(), level, [&](ModuleOp module) {
      if (failed(action(module)))
        hasFailed = true;
    });
    if (hasFailed)
      return failure();

    SmallVector<ModuleOp> inner;
    for (ModuleOp module : level)
      module.getBodyRegion().walk<WalkOrder::PreOrder>([&](ModuleOp nested) {
        inner.push_back(nested);
        return WalkResult::skip();
      });
    level = std::move(inner);
  }
  return success();
}

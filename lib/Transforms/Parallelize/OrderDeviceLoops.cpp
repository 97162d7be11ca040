//===- OrderDeviceLoops.cpp - The pass kin-order-device-loops -------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Codegen/ParallelLoops.h"
#include "Transforms/Parallelize/Independence.h"
#include "Transforms/Simplify/LoopForms.h"
#include "kin/Dialect/CPU/CPU.h"

namespace mlir::kin {
#define GEN_PASS_DEF_ORDERDEVICELOOPSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// Unless `isSafe`, the first iteration runs them all, and the others none.
static void runFirstAloneUnless(scf::ParallelOp loop, Value isSafe) {
  Block *body = loop.getBody();
  auto work =
      llvm::to_vector(llvm::make_pointer_range(body->without_terminator()));
  Value own = loop.getInductionVars().front(),
        end = loop.getUpperBound().front();
  Emitter b(loop.getLoc(), body, body->begin());
  Value isFirst = b.equal(own, loop.getLowerBound().front());
  Value stop =
      b.select(isSafe, b.add(own, b.index(1)), b.select(isFirst, end, own));
  auto inner = scf::ForOp::create(b, own, stop, loop.getStep().front());
  for (Operation *op : work)
    op->moveBefore(inner.getBody()->getTerminator());
  own.replaceUsesWithIf(inner.getInductionVar(), [&](OpOperand &use) {
    return inner->isProperAncestor(use.getOwner());
  });
}

static LogicalResult order(scf::ParallelOp loop) {
  hoistInvariants(loop);
  Ranges ranges(loop);
  AccessAnalysis analysis;
  LoopTest test(loop);
  FailureOr<Sharing> sharing =
      findSharing(loop, ranges, analysis, test, /*mayPrivatize=*/false);
  if (failed(sharing))
    return failure();
  loop->removeAttr(KinDialect::kPrangeAttrName);
  if (sharing->dependence || loop.getNumResults() > 0) {
    serialize(loop);
  } else if (!test.empty()) {
    Emitter b(loop);
    runFirstAloneUnless(loop, test.emit(b));
  }
  return success();
}

namespace {
struct OrderDeviceLoopsPass
    : kin::impl::OrderDeviceLoopsPassBase<OrderDeviceLoopsPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    auto visit = [](scf::ParallelOp loop) -> WalkResult {
      return loop->hasAttr(KinDialect::kPrangeAttrName) ? order(loop)
                                                        : success();
    };
    for (FunctionOpInterface function : getLoweredFunctions(module, hardware))
      if (hardware.getHardware(function).getBackend() != kHostBackend &&
          function->walk(visit).wasInterrupted())
        return failure();
    return success();
  }
};
} // namespace

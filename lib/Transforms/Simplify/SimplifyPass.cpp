//===- SimplifyPass.cpp - The pass kin-simplify ---------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/Inliner.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/ParallelLoops.h"
#include "Transforms/Simplify/LoopForms.h"
#include "Transforms/Simplify/RangeFolds.h"
#include "kin/Dialect/CPU/CPU.h"

namespace mlir::kin {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// The ops that may be inlined into a serial loop. It has less to gain than a
/// parallel one, which a call keeps off the lanes.
static constexpr int64_t kMaxInlinedOps = 2000;

static void inlineIntoLoops(FunctionOpInterface function, Inliner &inliner,
                            const HardwareNode &node) {
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isElementLoop(op) || op->hasAttr(KinDialect::kSettledAttrName))
      return WalkResult::skip();
    if (!isa<scf::ForOp, scf::ParallelOp, scf::WhileOp>(op))
      return WalkResult::advance();
    inliner.inlineCalls(op, node, kMaxInlinedOps);
    op->walk([&](scf::ParallelOp loop) { inliner.inlineCalls(loop, node); });
    return WalkResult::skip();
  });
}

namespace {
struct SimplifyPass : kin::impl::SimplifyPassBase<SimplifyPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    patterns = getLoopPatterns(context);
    return success();
  }

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    if (devices) {
      for (FunctionOpInterface function : getLoweredFunctions(module, hardware))
        if (hardware.getHardware(function).getBackend() != kHostBackend &&
            hasIndexTests(function))
          simplify(function, /*isSerial=*/false);
      return success();
    }

    SymbolTable symbols(module);
    Inliner inliner(symbols, hardware);
    SetVector<Operation *> elementCode = findCallees(symbols, isElementLoop);
    for (FunctionOpInterface function : getHostFunctions(module, hardware))
      if (!elementCode.contains(function))
        inlineIntoLoops(function, inliner, hardware.getHardware(function));
    inliner.eraseUnusedCallees();

    for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
      bool isSerial = !elementCode.contains(function) && hasOwnLoops(function);
      if (isSerial || hasIndexTests(function))
        simplify(function, isSerial);
    }
    return success();
  }

  bool unrollInnerLoops(FunctionOpInterface function) {
    bool changed = false;
    function->walk([&](scf::ForOp loop) {
      Location loc = loop.getLoc();
      bool isOwn = isOwnLoop(loop);
      if ((isOwn || loop->hasAttr(KinDialect::kSettledAttrName)) &&
          loop->getParentOfType<LoopLikeOpInterface>() && unrollIfSmall(loop)) {
        changed = true;
        if (explain && isOwn)
          emitRemark(loc, "the loop is unrolled");
      }
    });
    return changed;
  }

  void simplify(FunctionOpInterface function, bool isSerial) {
    simplifyFunction(function, patterns);
    if (isSerial && unrollInnerLoops(function))
      simplifyFunction(function, patterns);
    if (isSerial)
      foldReferenceCounts(function);
    Ranges ranges;
    foldRanges(function, ranges);
    simplifyFunction(function, patterns);
    if (isSerial)
      moveArraysToStack(function);
  }

  FrozenRewritePatternSet patterns;
};
} // namespace

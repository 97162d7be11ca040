//===- FuseArrays.cpp - The pass kin-fuse-arrays --------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Analysis/MayFail.h"
#include "Codegen/Checks.h"
#include "Codegen/LoweringPass.h"
#include "Dialect/Assignment.h"
#include "Dispatch/Sites.h"
#include "Transforms/Arrays/Arrays.h"
#include "Transforms/Arrays/Fusion.h"
#include "Transforms/Loops/Expansions.h"
#include "Transforms/Simplify/LoopForms.h"
#include "Transforms/Steps/Generator.h"
#include "kin/Dialect/CPU/CPU.h"

namespace mlir::kin {
#define GEN_PASS_DEF_FUSEARRAYSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;
using linalg::LinalgOp;

static bool hasLinalgOnBuffers(Operation *function) {
  return containsOpIf(*function, [](Operation *op) {
    auto structured = dyn_cast<LinalgOp>(op);
    return structured && structured.hasPureBufferSemantics();
  });
}

/// Whether it makes arrays as Python does, and computes on them.
static bool isArrayCode(Operation *function) {
  return containsOp<AllocateOp>(*function) && hasLinalgOnBuffers(function);
}

namespace {
struct FuseArraysPass : kin::impl::FuseArraysPassBase<FuseArraysPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    patterns = getLoopPatterns(context);
    return success();
  }

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    if (!containsOp<AllocateOp>(*module) || !hasLinalgOnBuffers(module))
      return success();
    SymbolTable symbols(module);
    Inliner inliner(symbols, hardware);
    // With a loop, it has enough work of its own, and is compiled only once.
    auto isWanted = [](func::CallOp call, func::FuncOp callee) {
      return findType(call, llvm::IsaPred<MemRefType>) &&
             !callee->hasAttr(KinDialect::kVendorAttrName) &&
             !callee->hasAttr(KinDialect::kOnHostAttrName) &&
             !containsOp<LoopLikeOpInterface>(*callee);
    };
    for (FunctionOpInterface function : getLoweredFunctions(module, hardware))
      if (function.isPrivate())
        inliner.inlineCallsIf(function, isWanted);
    inliner.eraseUnusedCallees();

    Inliner callees(symbols, hardware);
    for (FunctionOpInterface function : getLoweredFunctions(module, hardware))
      if (isArrayCode(function))
        fuse(function, callees, hardware);
    callees.eraseUnusedCallees();
    return success();
  }

  /// Brings equal sizes to one value.
  void simplify(FunctionOpInterface function) {
    // Folding would erase a division whose result is not used.
    function->walk([](Operation *op) {
      if (mayTrap(op) || isa<math::IPowIOp>(op))
        insertChecks(op);
      else if (auto structured = dyn_cast<LinalgOp>(op))
        checkShapes(structured);
    });
    resolveSizes(function);
    simplifyFunction(function, patterns);
    resolveSizes(function);
    expandShapes(function);
    makeTemporaries(function);
    simplifyFunction(function, patterns);
  }

  void fuse(FunctionOpInterface function, Inliner &inliner,
            const ModuleHardware &hardware) {
    simplify(function);
    fuseProducers(function, explain);
    SmallVector<MapOp> stores;
    function->walk([&](MapOp op) {
      if (isAssignment(op))
        stores.push_back(op);
    });
    for (MapOp store : stores)
      fuseIntoStore(store, inliner, getPlacement(store, hardware), explain);
    eraseDeadOps(function);

    // A device keeps its temporaries, but no work item can allocate one.
    bool isOnHost =
        hardware.getHardware(function).getBackend() == kHostBackend &&
        !containsOpIf(*function, isPlaced);
    moveTemporariesToStack(function, [&](Operation *op) {
      return isOnHost || op->getParentOfType<scf::ParallelOp>();
    });
  }

  FrozenRewritePatternSet patterns;
};
} // namespace

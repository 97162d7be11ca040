//===- FindParallelLoops.cpp - Tells offload which loops are independent --===//
//
// Nothing may be folded or inlined before dispatch, and the analysis needs
// both. So it runs on a copy of the module, which the host's own passes have
// simplified.
//
//===----------------------------------------------------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Codegen/ParallelLoops.h"
#include "Corrections/Corrections.h"
#include "Dialect/Assignment.h"
#include "Transforms/Devices/DeviceSteps.h"
#include "kin/Dialect/CPU/CPU.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::kin {
#define GEN_PASS_DEF_FINDPARALLELLOOPSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

static bool isCandidate(Operation *op) {
  return isPlaceable(op) &&
         (isa<affine::AffineForOp, scf::ForOp>(op) || isPrange(op));
}

static bool isGenericOp(Operation *op) {
  return findType(op, isGeneric) != nullptr;
}

/// A function with the body of `source`, in which each loop's location points
/// to the loop that it is a copy of.
static func::FuncOp copyBody(Operation *source) {
  func::FuncOp copy;
  IRMapping mapping;
  if (auto overload = dyn_cast<Overload>(source)) {
    copy = func::FuncOp::create(source->getLoc(), "overload",
                                overload.getFunctionType());
    overload.getBody().cloneInto(&copy.getBody(), mapping);
  } else {
    copy = cast<func::FuncOp>(source->clone(mapping));
  }
  source->walk([&](Operation *op) {
    if (isCandidate(op))
      mapping.lookup(op)->setLoc(OpaqueLoc::get(op, op->getLoc()));
  });
  return copy;
}

/// Leaves of `copy` only what the host's passes know. What a dispatch of
/// scalars will call is not known yet, and is taken to have no effects; the
/// lowering looks again.
static void makeOrdinary(func::FuncOp copy) {
  copy->setDiscardableAttrs(DictionaryAttr::get(copy.getContext()));
  copy.setPublic();
  copy.walk([](Operation *op) {
    IRRewriter rewriter(op);
    bool takesArrays = findType(op, llvm::IsaPred<BaseMemRefType>) != nullptr;
    if (isa<ReturnOp>(op)) {
      rewriter.replaceOpWithNewOp<func::ReturnOp>(op, op->getOperands());
    } else if (isa<DispatchSite>(op) &&
               (takesArrays || op->getNumResults() == 0)) {
      // It may touch any memory, as a fence is taken to.
      FenceOp::create(rewriter, op->getLoc(), MemoryOrder::AcquireRelease,
                      MemoryScope::Device);
      if (op->getNumResults() == 0)
        return rewriter.eraseOp(op);
      rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(
          op, op->getResultTypes(), ValueRange());
    } else if (isa<DispatchSite>(op)) {
      SmallVector<Value> operands(op->getOperands());
      // A cast with the same types on both sides would fold.
      operands.push_back(
          ub::PoisonOp::create(rewriter, op->getLoc(), rewriter.getI1Type()));
      rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(
          op, op->getResultTypes(), operands);
    }
  });
}

namespace {
struct FindParallelLoopsPass
    : kin::impl::FindParallelLoopsPassBase<FindParallelLoopsPass> {
  LogicalResult runOnModule(ModuleOp module, const ModuleHardware &) override;
};
} // namespace

LogicalResult FindParallelLoopsPass::runOnModule(ModuleOp module,
                                                 const ModuleHardware &) {
  if (llvm::none_of(module, [](Operation &op) {
        return !isa<ModuleOp>(op) && containsOpIf(op, isCandidate);
      }))
    return success();

  auto scratch = ModuleOp::create(module.getLoc());
  module.push_back(scratch);
  // A `gpu.launch_func` is valid only beneath this mark.
  StringRef container = gpu::GPUDialect::getContainerModuleAttrName();
  if (Attribute mark = module->getAttr(container))
    scratch->setAttr(container, mark);
  SymbolTable symbols(scratch);
  SmallVector<func::FuncOp> overloads;
  for (Operation &op : module)
    if (isa<func::FuncOp>(op) && !op.getRegion(0).empty())
      symbols.insert(copyBody(&op));
    else if (isa<OverloadOp>(op) && !containsOpIf(op, isGenericOp))
      overloads.push_back(copyBody(&op));
    else if (isa<SymbolOpInterface>(op) && !isa<ModuleOp, Overload>(op))
      symbols.insert(op.clone());
  for (func::FuncOp copy : overloads)
    symbols.insert(copy);
  for (auto copy : scratch.getOps<func::FuncOp>())
    if (!copy.isExternal())
      makeOrdinary(copy);

  OpPassManager pm(ModuleOp::getOperationName());
  pm.addPass(createExpandArraysPass());
  pm.addPass(createExpandIndicesPass());
  pm.addPass(createAffineToSCFPass());
  pm.addPass(createSimplifyPass());
  LogicalResult result = runPipeline(pm, scratch);

  // A loop that was inlined has several copies, and all must be independent.
  SmallVector<Operation *> loops;
  if (succeeded(result))
    scratch.walk([&](Operation *op) {
      if (isCandidate(op) && isa<OpaqueLoc>(op->getLoc()))
        loops.push_back(op);
    });
  Builder b(module);
  SetVector<Operation *> walkers;
  for (Operation *loop : loops) {
    auto *source =
        OpaqueLoc::getUnderlyingLocation<Operation *>(loop->getLoc());
    // The analysis changes the loop that it is given.
    Operation *copy = OpBuilder(loop).clone(*loop);
    std::string reason = findReasonForOrder(copy);
    copy->erase();
    if (!reason.empty()) {
      if (walksData(loop))
        walkers.insert(source);
      source->removeAttr(KinDialect::kIndependentAttrName);
      source->setAttr(KinDialect::kDependenceAttrName, b.getStringAttr(reason));
    } else if (!source->hasAttr(KinDialect::kDependenceAttrName)) {
      source->setAttr(KinDialect::kIndependentAttrName, b.getUnitAttr());
    }
  }
  for (Operation *walker : walkers)
    walker->walk([&](Operation *op) {
      if (!op->removeAttr(KinDialect::kIndependentAttrName) &&
          !isAssignment(op))
        return;
      op->setAttr(KinDialect::kDependenceAttrName,
                  b.getStringAttr("it would be a short launch for each item of "
                                  "data that the loop around it takes up"));
    });
  scratch.erase();
  return result;
}

//===- Fuse.cpp - The pass kin-fuse ---------------------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/Inliner.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/Pointers.h"
#include "Dispatch/Sites.h"
#include "Transforms/Loops/Expansions.h"
#include "Transforms/Tensors/Tensors.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace mlir::kin {
#define GEN_PASS_DEF_FUSEPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

static bool isOnTensors(Operation *op) {
  return findType(op, llvm::IsaPred<TensorType>) != nullptr;
}

bool kin::hasTensors(Operation *root) {
  if (auto function = dyn_cast<FunctionOpInterface>(root);
      function &&
      (llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<TensorType>) ||
       llvm::any_of(function.getResultTypes(), llvm::IsaPred<TensorType>)))
    return true;
  return containsOpIf(*root, isOnTensors);
}

/// An overload is a call, and a reduction that has one keeps its order. The
/// mark goes into the body, which survives upstream's rewrites.
static void inlineIntoBody(linalg::LinalgOp op, Inliner &inliner,
                           const HardwareNode &node) {
  // The body of a named op is parsed with no locations.
  for (Operation &inner : *op.getBlock())
    if (isa<UnknownLoc>(inner.getLoc()))
      inner.setLoc(op.getLoc());
  bool hasCalls = containsOp<func::CallOp>(*op.getBlock());
  if (hasCalls)
    inliner.inlineCalls(op, node);
  if (op.getNumReductionLoops() == 0 ||
      !(hasCalls || op->hasAttr(KinDialect::kInOrderAttrName)))
    return;
  for (BlockArgument total : op.getRegionOutputArgs())
    for (Operation *user : total.getUsers())
      user->setAttr(KinDialect::kInOrderAttrName,
                    UnitAttr::get(op.getContext()));
}

/// Whether `op` gives the bits of each element another type. TOSA's lowering
/// changes their signedness so.
static bool isBitcast(Operation *op) {
  if (!isa<tensor::BitcastOp, UnrealizedConversionCastOp>(op) ||
      op->getNumOperands() != 1 || op->getNumResults() != 1)
    return false;
  auto from = dyn_cast<RankedTensorType>(op->getOperand(0).getType()),
       to = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  return from && to && from.getShape() == to.getShape() &&
         tensor::BitcastOp::areCastCompatible(from, to);
}

static void decomposeBitcast(Operation *op) {
  Emitter b(op);
  Value input = op->getOperand(0);
  Type from = getElementTypeOrSelf(input),
       to = getElementTypeOrSelf(op->getResult(0));
  Value output = tensor::EmptyOp::create(
      b, tensor::getMixedSizes(b, b.getLoc(), input), to);
  auto getSignless = [&](Type type) {
    return type.isInteger() ? b.getIntegerType(type.getIntOrFloatBitWidth())
                            : type;
  };
  auto map = linalg::MapOp::create(
      b, input, output, [&](OpBuilder &, Location, ValueRange x) {
        Value bits = castLowered(b, x.front(), getSignless(from));
        bits = b.createOrFold<arith::BitcastOp>(getSignless(to), bits);
        linalg::YieldOp::create(b, castLowered(b, bits, to));
      });
  IRRewriter(op).replaceOp(op, map);
}

/// Leaves only the ops that fusion and bufferization know.
static void decompose(Operation *op) {
  IRRewriter rewriter(op);
  if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op))
    decomposeSoftmax(softmax);
  else if (isBitcast(op))
    decomposeBitcast(op);
  else if (auto pack = dyn_cast<linalg::PackOp>(op))
    (void)linalg::lowerPack(rewriter, pack);
  else if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
    (void)linalg::lowerUnPack(rewriter, unpack);
}

namespace {
struct FusePass : kin::impl::FusePassBase<FusePass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    // The transform dialect's interpreter leaves its script behind.
    for (auto nested : llvm::make_early_inc_range(module.getOps<ModuleOp>()))
      if (nested->hasAttr("transform.with_named_sequence"))
        nested.erase();

    SymbolTable symbols(module);
    Inliner inliner(symbols, hardware);
    for (FunctionOpInterface function : getLoweredFunctions(module, hardware)) {
      if (hasTensors(function)) {
        // Buffers are freed only in loops that are structured.
        (void)raiseToStructured(function.getFunctionBody());
        // Fusion stops at a call.
        inliner.inlineCallsIf(function, [](func::CallOp call, func::FuncOp) {
          return isOnTensors(call);
        });
      }
      function->walk([&](linalg::LinalgOp op) {
        const HardwareNode &node =
            hardware.getHardware(isPlaced(op) ? op : function.getOperation());
        inlineIntoBody(op, inliner, node);
      });
    }
    inliner.eraseUnusedCallees();
    for (FunctionOpInterface function : getLoweredFunctions(module, hardware)) {
      // With its callees inlined, an op for the DPU is the host's own.
      function->walk([&](Operation *op) {
        if (isPlaced(op) &&
            hardware.getHardware(op).getBackend() == kHostBackend)
          op->removeAttr(KinDialect::kHardwareAttrName);
      });
      withPlacementsKept(function, [&] {
        if (hasTensors(function))
          fuse(function);
      });
    }
    return success();
  }

  void fuse(FunctionOpInterface function) {
    for (auto step : {decompose, checkTensorOp})
      function->walk([&](Operation *op) {
        if (isOnTensors(op))
          step(op);
      });
    DenseSet<std::pair<Location, Location>> said;
    fuseElementwise(function, [&](Location producer, Location consumer) {
      if (explain && producer != consumer &&
          said.insert({producer, consumer}).second)
        emitRemark(producer, "the op is fused into its user")
                .attachNote(consumer)
            << "the user is here";
    });
    arrangeDestinations(function);
  }
};
} // namespace

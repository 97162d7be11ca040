//===- OutlineCPU.cpp - The pass kin-outline-parallel ---------------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/HostCode.h"
#include "Codegen/Pointers.h"
#include "Conversion/AtomicsToLLVM/AtomicsToLLVM.h"
#include "Conversion/KinToParallel/Lowerings.h"
#include "Transforms/Kernels/HostKernel.h"
#include "Transforms/Kernels/MemoryModel.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::kin {
#define GEN_PASS_DEF_OUTLINEPARALLELPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

/// Checks that whatever passes between `op`'s thread and the others fits in
/// memory.
static LogicalResult verifyLowerable(Operation *op) {
  auto reject = [&](Type type, StringRef why) {
    return emitError(op->getLoc(), "cannot lower '")
           << op->getName() << "': " << type << " " << why;
  };
  Values shared = op->getOperands();
  for (Region &region : op->getRegions())
    llvm::append_range(shared, getCapturedValues(region));
  for (Value value : shared)
    if (!getLoweredType(value.getType()))
      return reject(value.getType(), isa<TensorType>(value.getType())
                                         ? "must be bufferized first"
                                         : "has no form in LLVM");
  for (Type type : op->getResultTypes())
    if (!MemRefType::isValidElementType(type))
      return reject(type, "cannot be reduced, since no memref can hold it");

  if (!isa<scf::ParallelOp>(op))
    return success();
  for (Region &reduction : op->getRegion(0).front().back().getRegions())
    for (Value value : getCapturedValues(reduction))
      if (value.getParentRegion()->getParentOp() == op)
        return emitError(value.getLoc(),
                         "an scf.reduce combines many iterations, so it cannot "
                         "use this value from one of them");
  return success();
}

/// Lets the reductions of `op` use the constants of its body.
static void hoistConstants(scf::ParallelOp op) {
  for (Operation &inner : llvm::make_early_inc_range(*op.getBody()))
    if (inner.hasTrait<OpTrait::ConstantLike>())
      inner.moveBefore(op);
}

static LogicalResult lower(ParallelModule &module, Operation *op, bool check) {
  if (auto loop = dyn_cast<scf::ParallelOp>(op))
    hoistConstants(loop);
  if (failed(verifyLowerable(op)))
    return failure();
  Outliner outliner(module, op);
  if (auto map = dyn_cast<MapOp>(op))
    lowerMap(outliner, map);
  else if (auto reduce = dyn_cast<ReduceOp>(op))
    op->replaceAllUsesWith(lowerReduce(outliner, reduce));
  else if (auto loop = dyn_cast<scf::ParallelOp>(op))
    op->replaceAllUsesWith(lowerParallel(outliner, loop));
  else if (failed(lowerLaunch(outliner, cast<LaunchOp>(op), check)))
    return failure();
  op->erase();
  return success();
}

/// Outer ops go first. The ops in them are met again in the outlined function,
/// where each thread has a frame of its own for their state.
static LogicalResult lowerModule(ParallelModule &module, bool check) {
  expandSpecializations(module.module, module.hardware,
                        module.symbols.getTable());
  if (failed(eraseAddressSpaces(module.module, module.hardware)))
    return failure();
  module.worklist = getHostFunctions(module.module, module.hardware);
  // These are lowered as a part of each launch.
  llvm::erase_if(module.worklist, isKernelCode);
  for (size_t next = 0; next < module.worklist.size(); ++next) {
    SmallVector<Operation *> outermost;
    module.worklist[next]->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isa<LaunchOp, MapOp, ReduceOp, scf::ParallelOp>(op))
        return WalkResult::advance();
      if (getPlacement(op, module.hardware).getBackend() == kHostBackend)
        outermost.push_back(op);
      return WalkResult::skip();
    });
    for (Operation *op : outermost)
      if (failed(lower(module, op, check)))
        return failure();
  }
  if (failed(finishKernels(module.module, module.hardware, module.inliner)))
    return failure();
  return lowerKinAtomics(module.module, module.hardware);
}

namespace {
struct OutlineParallelPass
    : kin::impl::OutlineParallelPassBase<OutlineParallelPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachModule(getOperation(), [&](auto module, auto &hardware) {
          ParallelModule state(module, hardware, explain);
          return lowerModule(state, check);
        })))
      signalPassFailure();
  }
};
} // namespace

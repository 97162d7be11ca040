//===- OutlineCPU.cpp - The pass kin-outline-cpu --------------------------===//
//
// Each parallel op becomes a function that runs a range of its iterations, and
// a call that has the pool's threads share the whole range:
//
//   scf.parallel %i = 0 to %n {        call @kin_parallel_for(@f, env(%x), %n)
//     body(%i, %x)                =>
//   }                                  func @f(%env, %begin, %end) {
//                                        kin_cpu.simd from %begin to(%end) {
//                                        ^bb0(%i): body(%i, load %env) } }
//
//===----------------------------------------------------------------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/LoweringPass.h"
#include "Conversion/KinToParallel/Lowerings.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-outline-cpu"

namespace mlir::kin {
#define GEN_PASS_DEF_OUTLINECPUPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumOutlined, "Parallel ops outlined");

/// Checks that whatever passes between `op`'s thread and the others fits in
/// memory.
static LogicalResult verifyLowerable(Operation *op) {
  if (isa<LaunchOp>(op))
    return emitError(op->getLoc(), "cannot outline a launch; run "
                                   "--kin-split-kernels first");
  if (failed(verifyInputsFitInMemory(op)))
    return failure();
  for (Type type : op->getResultTypes())
    if (!MemRefType::isValidElementType(type))
      return emitCannotLower(op)
             << ": " << type
             << " cannot be reduced, since no memref can hold it";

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

static LogicalResult lower(ParallelModule &module, Operation *op) {
  if (auto loop = dyn_cast<scf::ParallelOp>(op))
    hoistConstants(loop);
  if (failed(verifyLowerable(op)))
    return failure();
  ++NumOutlined;
  LLVM_DEBUG(llvm::dbgs() << op->getLoc() << ": " << op->getName() << "\n");
  Outliner outliner(module, op);
  if (auto map = dyn_cast<MapOp>(op))
    lowerMap(outliner, map);
  else if (auto reduce = dyn_cast<ReduceOp>(op))
    op->replaceAllUsesWith(lowerReduce(outliner, reduce));
  else if (auto loop = dyn_cast<scf::ParallelOp>(op))
    op->replaceAllUsesWith(lowerParallel(outliner, loop));
  else
    lowerGroups(outliner, cast<cpu::GroupsOp>(op));
  op->erase();
  return success();
}

namespace {
struct OutlineCPUPass : kin::impl::OutlineCPUPassBase<OutlineCPUPass> {
  /// Outer ops go first. The ops in them are met again in the outlined
  /// function,
  /// where each thread has a frame of its own for their state.
  LogicalResult runOnModule(ModuleOp op,
                            const ModuleHardware &hardware) override {
    ParallelModule module(op, hardware);
    module.worklist = getHostFunctions(op, hardware);
    for (size_t next = 0; next < module.worklist.size(); ++next) {
      SmallVector<Operation *> outermost;
      module.worklist[next]->walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (!isa<cpu::GroupsOp, LaunchOp, MapOp, ReduceOp, scf::ParallelOp>(op))
          return WalkResult::advance();
        if (getPlacement(op, hardware).getBackend() == kHostBackend)
          outermost.push_back(op);
        return WalkResult::skip();
      });
      for (Operation *op : outermost)
        if (failed(lower(module, op)))
          return failure();
    }
    module.inliner.eraseUnusedCallees();
    return success();
  }
};
} // namespace

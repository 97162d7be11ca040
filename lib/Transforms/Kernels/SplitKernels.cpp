//===- SplitKernels.cpp - The pass kin-split-kernels ----------------------===//
//
// A kernel with no use for groups becomes one `scf.parallel` over its range.
// Any other becomes a `kin_cpu.groups`, whose body loops over some of the
// groups and holds a `kin_cpu.simd` for each segment. KernelSplitter.h has the
// algorithm.
//
//===----------------------------------------------------------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Analysis/Cost.h"
#include "Analysis/MayFail.h"
#include "Codegen/Captures.h"
#include "Codegen/Checks.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/Pointers.h"
#include "Transforms/Kernels/GroupLoop.h"
#include "Transforms/Kernels/HostKernel.h"
#include "kin/Dialect/CPU/CPU.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "kin-split-kernels"

namespace mlir::kin {
#define GEN_PASS_DEF_SPLITKERNELSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

STATISTIC(NumRangeLoops, "Launches that became one loop over their range");
STATISTIC(NumItemLoops, "Loops over work items");

/// The lanes that a kernel is taken to fill, in choosing a grain.
static constexpr int64_t kAssumedLanes = 8;
/// The length of a row that only the run can tell. Wider vectors would often
/// be partly idle.
static constexpr int64_t kAssumedRowLength = 16;

namespace {
struct LaunchSplitter {
  LogicalResult run();
  LogicalResult emitGroups();
  void replaceItemLoop(scf::ParallelOp loop, const GroupCode &code,
                       Value failedItem);
  void storeItemNumber(Emitter &at, ValueRange globalIds, Value address);
  void copyPlacement(Operation *op);

  Emitter b;
  LaunchOp launch;
  func::FuncOp kernel;
  Inliner &inliner;
  const ModuleHardware &hardware;
  bool checkBarriers;
};
} // namespace

/// Makes `op` run where the launch would have.
void LaunchSplitter::copyPlacement(Operation *op) {
  if (&getPlacement(launch, hardware) != &getPlacement(op, hardware))
    op->setAttr(cpu::CPUDialect::kHardwareAttrName, launch.getHardwareAttr());
  if (Attribute serial = launch->getAttr(KinDialect::kSerialAttrName))
    op->setAttr(KinDialect::kSerialAttrName, serial);
}

void LaunchSplitter::storeItemNumber(Emitter &at, ValueRange globalIds,
                                     Value address) {
  storeField(at, address, at.toI64(at.linearize(globalIds, launch.getRange())),
             0);
}

void LaunchSplitter::replaceItemLoop(scf::ParallelOp loop,
                                     const GroupCode &code, Value failedItem) {
  Emitter at(loop);
  int64_t rowLength = getConstantIntValue(launch.getLocal()[code.dims.back()])
                          .value_or(kAssumedRowLength);
  auto simd = cpu::SimdOp::create(at, at.index(0), loop.getUpperBound());
  simd.setExpectedTrips(std::clamp<int64_t>(rowLength, 0, kAssumedRowLength));
  simd.setWorkItems(true);
  Block &failing = addBlock(at, simd.getOnFailure(), simd.getEnds().getTypes());
  Values globalIds = code.origin;
  for (auto [dim, id] : llvm::zip_equal(code.dims, failing.getArguments()))
    globalIds[dim] = at.add(globalIds[dim], id);
  storeItemNumber(at, globalIds, failedItem);
  cpu::YieldOp::create(at);

  simd.getRegion().takeBody(loop.getRegion());
  IRRewriter rewriter(simd.getBody()->getTerminator());
  rewriter.replaceOpWithNewOp<cpu::YieldOp>(simd.getBody()->getTerminator());
  loop.erase();
}

LogicalResult LaunchSplitter::emitGroups() {
  LaunchValues values(b, launch, kernel);
  Value grain = b.ceilDiv(b.index(chooseGrain(kernel.front(), kAssumedLanes)),
                          b.max(b.product(values.local), b.index(1)));
  auto groups = cpu::GroupsOp::create(b, values.numGroups, values.local, grain);
  copyPlacement(groups);
  Emitter inner(groups);
  Type index = b.getIndexType();
  Block &body =
      addBlock(inner, groups.getRegion(), {index, index, getPointerType(b)});
  Value begin = body.getArgument(0), failedItem = body.getArgument(2);
  inner.setInsertionPoint(cpu::YieldOp::create(inner));

  // If the groups' memory cannot be allocated, their first item has failed.
  Values first = inner.delinearize(begin, values.numGroups);
  for (auto [id, size] : llvm::zip_equal(first, values.local))
    id = inner.mul(id, size);
  storeItemNumber(inner, first, failedItem);

  FailureOr<GroupCode> code = splitKernel(inner, kernel, values, begin,
                                          body.getArgument(1), checkBarriers);
  if (failed(code))
    return failure();
  for (auto array : body.getOps<memref::AllocOp>())
    insertChecks(array);
  for (scf::ParallelOp loop : code->itemLoops) {
    // Each loop has a budget of its own, for calls that the kernel's left out.
    inliner.inlineCalls(loop, getPlacement(launch, hardware));
    if (mayFail(*loop.getBody()))
      groups.setMayFail(true);
    replaceItemLoop(loop, *code, failedItem);
  }
  NumItemLoops += code->itemLoops.size();
  LLVM_DEBUG(llvm::dbgs() << launch.getLoc() << ": split into "
                          << code->itemLoops.size() << " loops over items\n");
  return success();
}

LogicalResult LaunchSplitter::run() {
  if (failed(verifyInputsFitInMemory(launch)))
    return failure();
  if (!needsGroups(kernel, launch)) {
    ++NumRangeLoops;
    LLVM_DEBUG(llvm::dbgs() << launch.getLoc() << ": needs no groups\n");
    copyPlacement(emitRangeLoop(b, kernel, launch));
    return success();
  }
  return emitUnlessEmpty(b, launch, [&] { return emitGroups(); });
}

namespace {
struct SplitKernelsPass : kin::impl::SplitKernelsPassBase<SplitKernelsPass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    return lowerHostLaunches(
        module, hardware, /*inlineAllCalls=*/true,
        [&](LaunchOp op, func::FuncOp kernel, Inliner &inliner) {
          return LaunchSplitter{
              Emitter(op),
              op,
              kernel,
              inliner,
              hardware,
              check || op->hasAttr(KinDialect::kCheckBarriersAttrName)}
              .run();
        });
  }
};
} // namespace

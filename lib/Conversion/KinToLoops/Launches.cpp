//===- Launches.cpp - Launches as loops -----------------------------------===//

#include "Conversion/KinToLoops/Launches.h"

#include "Codegen/Checks.h"
#include "Codegen/HostCode.h"
#include "Codegen/ParallelLoops.h"
#include "Conversion/AtomicsToLLVM/AtomicsToLLVM.h"
#include "Transforms/Kernels/GroupLoop.h"
#include "Transforms/Kernels/HostKernel.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::kin;

/// Runs `emit`, which adds checks before `op`, and makes those `cf.assert`s.
static void emitAsserts(Operation *op, function_ref<void()> emit) {
  Operation *previous = Emitter(op).index(0).getDefiningOp();
  emit();
  // An assertion's message has no values.
  llvm::Regex value("(, not)? \\{[0-9]\\}");
  for (Operation &added : llvm::make_early_inc_range(
           llvm::make_range(previous->getIterator(), op->getIterator()))) {
    added.walk([&](CheckOp check) {
      std::string message = check.getMessage().str();
      while (value.match(message))
        message = value.sub("", message);
      Emitter b(check);
      cf::AssertOp::create(b, check.getCondition(), message);
      check.erase();
    });
  }
}

static LogicalResult emitGroups(Emitter &b, LaunchOp op, func::FuncOp kernel,
                                bool checkBarriers) {
  Value zero = b.index(0);
  Emitter before(zero.getDefiningOp());
  std::optional<LaunchValues> launch;
  emitAsserts(zero.getDefiningOp(),
              [&] { launch.emplace(before, op, kernel); });

  auto groups = scf::ParallelOp::create(b, zero, b.product(launch->numGroups),
                                        b.index(1));
  Emitter inner(groups.getBody()->getTerminator());
  FailureOr<GroupCode> code =
      splitKernel(inner, kernel, *launch, groups.getInductionVars().front(),
                  nullptr, checkBarriers);
  if (failed(code))
    return failure();
  llvm::for_each(code->itemLoops, serialize);
  return success();
}

static LogicalResult lower(LaunchOp op, func::FuncOp kernel,
                           const ModuleHardware &hardware, bool checkBarriers) {
  if (&getPlacement(op, hardware) != &getPlacement(op->getParentOp(), hardware))
    kernel.walk([](func::CallOp call) { call.setNoInline(true); });
  emitAsserts(op, [&] { insertChecks(op); });
  kernel.walk([](GroupBroadcastOp broadcast) {
    emitAsserts(broadcast, [&] { insertChecks(broadcast); });
  });
  Emitter b(op);
  if (needsGroups(kernel, op))
    return emitUnlessEmpty(
        b, op, [&] { return emitGroups(b, op, kernel, checkBarriers); });
  emitRangeLoop(b, kernel, op);
  return success();
}

LogicalResult kin::lowerLaunchesToLoops(ModuleOp module,
                                        const ModuleHardware &hardware,
                                        bool checkBarriers) {
  auto verifyOnHost = [&](LaunchOp op) -> WalkResult {
    const HardwareNode &placement = getPlacement(op, hardware);
    if (placement.getBackend() == kHostBackend)
      return success();
    return emitError(op.getLoc(), "cannot lower 'kin.launch' on ")
           << placement.getName() << " to loops on "
           << getPlacement(op->getParentOp(), hardware).getName()
           << ", since they do not share memory";
  };
  for (Operation *function : getHostFunctions(module, hardware))
    if (function->walk(verifyOnHost).wasInterrupted())
      return failure();
  if (failed(
          lowerHostLaunches(module, hardware, /*inlineAllCalls=*/false,
                            [&](LaunchOp op, func::FuncOp kernel, Inliner &) {
                              return lower(op, kernel, hardware, checkBarriers);
                            })))
    return failure();
  return lowerKinAtomics(module, hardware);
}

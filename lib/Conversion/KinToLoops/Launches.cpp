//===- Launches.cpp - Launches as loops -----------------------------------===//

#include "Conversion/KinToLoops/Launches.h"

#include "Codegen/Checks.h"
#include "Codegen/HostCode.h"
#include "Conversion/AtomicsToLLVM/AtomicsToLLVM.h"
#include "Transforms/Kernels/HostKernel.h"
#include "Transforms/Kernels/MemoryModel.h"
#include "Transforms/Kernels/GroupLoop.h"
#include "Transforms/Simplify/Simplify.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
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
                                bool checksArrival) {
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
                  nullptr, checksArrival);
  if (failed(code))
    return failure();
  llvm::for_each(code->itemLoops, serialize);
  return success();
}

static LogicalResult lower(LaunchOp op, const ModuleHardware &hardware,
                           SymbolTable &symbols, Inliner &inliner,
                           bool checksArrival) {
  const HardwareNode &placement = getPlacement(op, hardware);
  const HardwareNode &around =
      hardware.getHardware(op->getParentOfType<FunctionOpInterface>());
  if (placement.getBackend() != kHostBackend)
    return emitError(op.getLoc(), "cannot lower 'kin.launch' on ")
           << placement.getName() << " to loops on " << around.getName()
           << ", since they do not share memory";
  OwningOpRef<func::FuncOp> kernel =
      prepareKernel(op, symbols, inliner, /*inlinedOn=*/nullptr);
  if (!kernel)
    return failure();
  if (&placement != &around)
    kernel->walk([](func::CallOp call) { call.setNoInline(true); });

  emitAsserts(op, [&] { insertChecks(op); });
  kernel->walk([](GroupBroadcastOp broadcast) {
    emitAsserts(broadcast, [&] { insertChecks(broadcast); });
  });
  Emitter b(op);
  LogicalResult result = success();
  if (needsGroups(*kernel, op))
    emitUnlessEmpty(
        b, op, [&] { result = emitGroups(b, op, *kernel, checksArrival); });
  else
    emitRangeLoop(b, *kernel, op);
  op.erase();
  return result;
}

LogicalResult kin::lowerLaunchesToLoops(ModuleOp module,
                                        const ModuleHardware &hardware,
                                        bool checksArrival) {
  SymbolTable symbols(module);
  Inliner inliner(symbols, hardware);
  expandSpecializations(module, hardware, symbols);
  if (failed(eraseAddressSpaces(module, hardware)))
    return failure();
  SmallVector<LaunchOp> launches;
  for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
    if (!isKernelCode(function))
      function->walk([&](LaunchOp op) { launches.push_back(op); });
    // A kernel cannot be split inside `affine` control flow.
    else if (containsOp<affine::AffineForOp, affine::AffineIfOp>(*function))
      simplifyScalarCode(function);
  }
  for (LaunchOp op : launches)
    if (failed(lower(op, hardware, symbols, inliner, checksArrival)))
      return failure();
  if (failed(finishKernels(module, hardware, inliner)))
    return failure();
  return lowerKinAtomics(module, hardware);
}

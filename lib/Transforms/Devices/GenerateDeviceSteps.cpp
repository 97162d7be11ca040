//===- GenerateDeviceSteps.cpp - Gives devices their work as steps --------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Analysis/ViewSources.h"
#include "Codegen/LoweringPass.h"
#include "Codegen/ParallelLoops.h"
#include "Corrections/Corrections.h"
#include "Dispatch/PlainOp.h"
#include "Dispatch/Sites.h"
#include "Transforms/Devices/DeviceSteps.h"
#include "Transforms/Devices/Kernels.h"
#include "Transforms/Loops/Expansions.h"
#include "Transforms/Steps/Contraction.h"
#include "kin/Dialect/CPU/CPU.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "kin-generate-device-steps"

namespace mlir::kin {
#define GEN_PASS_DEF_GENERATEDEVICESTEPSPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

using linalg::LinalgOp;

STATISTIC(NumControllers, "Calls of device functions that the host drives");
STATISTIC(NumKernelSteps, "Steps generated for linalg ops on devices");

namespace {
struct StepGenerator {
  LogicalResult run();
  bool isDeviceFunction(func::FuncOp function) const {
    return function && !function.isExternal() &&
           !lookupDriver(module->getContext(), hardware.getHardware(function))
                .empty();
  }
  void placeUnmarkedOps(FunctionOpInterface function);
  LogicalResult driveExport(func::FuncOp function);
  LogicalResult driveCalls(FunctionOpInterface function);
  void keepConstantsOnHost(FunctionOpInterface function, Generator &generator);
  void generateKernels(FunctionOpInterface function);
  void forEachHostCall(Operation *function,
                       function_ref<void(Location, StringRef why)> visit);
  LogicalResult finishDeviceFunction(func::FuncOp function);

  ModuleOp module;
  const ModuleHardware &hardware;
  bool explain;
  RuntimeSymbols symbols{module};
  FunctionTable functions{symbols};
  Inliner inliner{symbols.getTable(), hardware};
  ControllerBuilder controllers{symbols, hardware, functions, inliner};
};
} // namespace

static SmallVector<LinalgOp> findLinalgOps(Operation *function) {
  SmallVector<LinalgOp> ops;
  function->walk([&](LinalgOp op) {
    if (op.hasPureBufferSemantics())
      ops.push_back(op);
  });
  return ops;
}

/// The copies and fills that pads and bufferization have added go to the
/// device, if all the function's other array work does. An op that gets no
/// kernel of its own goes as loops.
void StepGenerator::placeUnmarkedOps(FunctionOpInterface function) {
  SmallVector<LinalgOp> ops = findLinalgOps(function);
  SetVector<Attribute> places;
  for (LinalgOp op : ops)
    if (isPlaced(op) ||
        (op->hasAttr(KinDialect::kStaysAttrName) && !hasOneIteration(op)))
      places.insert(op->getAttr(KinDialect::kHardwareAttrName));
  for (LinalgOp op : ops) {
    if (places.size() == 1 && places.front() && !isPlaced(op) &&
        !hasOneIteration(op) && canGenerate(op))
      op->setAttr(KinDialect::kHardwareAttrName, places.front());
    if (isPlaced(op) && !canGenerate(op))
      functions.movePlaced(op, hardware.getHardware(op));
  }
}

/// Only the host can be called from outside, so the controller takes the name.
LogicalResult StepGenerator::driveExport(func::FuncOp function) {
  FailureOr<func::FuncOp> controller = controllers.get(function);
  if (failed(controller) || !*controller)
    return controller;
  StringAttr name = function.getNameAttr();
  SymbolTable &table = symbols.getTable();
  if (failed(table.rename(function,
                          symbols.getFreshName(name.getValue() + "_device"))) ||
      failed(table.rename(*controller, name)))
    return function.emitError(
        "cannot give this function a host function that drives it");
  function.setPrivate();
  controller->setPublic();
  return success();
}

LogicalResult StepGenerator::driveCalls(FunctionOpInterface function) {
  auto drive = [&](func::CallOp call) -> WalkResult {
    if (!isDeviceFunction(inliner.getCallee(call)))
      return success();
    FailureOr<bool> isDriven = controllers.redirect(call);
    NumControllers += isDriven.value_or(false);
    return LogicalResult(isDriven);
  };
  return failure(function->walk(drive).wasInterrupted());
}

/// What is computed from constants alone is computed once, and uploaded once.
void StepGenerator::keepConstantsOnHost(FunctionOpInterface function,
                                        Generator &generator) {
  for (const ComputedConstant &constant :
       findConstants(findLinalgOps(function), generator)) {
    constant.array.getDefiningOp()->setAttr(KinDialect::kInvariantAttrName,
                                            UnitAttr::get(module.getContext()));
    for (Operation *op : constant.prefix)
      op->removeAttr(KinDialect::kHardwareAttrName);
  }
}

void StepGenerator::generateKernels(FunctionOpInterface function) {
  llvm::MapVector<std::pair<Block *, const HardwareNode *>,
                  SmallVector<LinalgOp>>
      lists;
  for (LinalgOp op : findLinalgOps(function)) {
    if (!isPlaced(op))
      continue;
    SmallVector<LinalgOp> &list =
        lists[{op->getBlock(), &hardware.getHardware(op)}];
    llvm::append_range(list, separateConversions(op));
  }
  for (const auto &[place, ops] : lists) {
    for (Step step : findSteps(ops)) {
      ++NumKernelSteps;
      Emitter b(step.main.getLoc(), step.getOps().back());
      if (explain)
        explainStep(b.getLoc(),
                    "the op runs on " + place.second->getName() +
                        " as the step: " + step.describe(),
                    step.getOps());
      launchStep(b, step, *place.second, functions);
    }
    for (LinalgOp op : ops)
      op->erase();
  }
  eraseUnusedTemporaries(function);
  shortenLifetimes(function, {});
}

void StepGenerator::forEachHostCall(
    Operation *function, function_ref<void(Location, StringRef why)> visit) {
  function->walk([&](func::CallOp call) {
    if (func::FuncOp callee = inliner.getCallee(call); staysOnHost(callee))
      visit(call.getLoc(),
            callee->getAttrOfType<StringAttr>(KinDialect::kOnHostAttrName));
  });
}

/// What is left there runs on one work item, or is the loop of one launch.
LogicalResult StepGenerator::finishDeviceFunction(func::FuncOp function) {
  bool needsHost = false;
  forEachHostCall(function, [&](Location loc, StringRef why) {
    emitError(loc, "a work item of ")
        << hardware.getHardware(function).getName()
        << " cannot make this call: only the host can, since " << why;
    needsHost = true;
  });
  if (needsHost)
    return failure();
  SmallVector<LinalgOp> ops = findLinalgOps(function);
  for (LinalgOp op : ops)
    if (failed(expandLinalgOp(op, Parallelism::Never)))
      return failure();
  function.walk([](scf::ParallelOp loop) {
    if (isPrange(loop))
      serialize(loop);
  });
  return ops.empty() ? success() : lowerAffine(function);
}

LogicalResult StepGenerator::run() {
  SmallVector<FunctionOpInterface> hosts = getHostFunctions(module, hardware);
  for (FunctionOpInterface function : hosts) {
    placeUnmarkedOps(function);
    if (failed(driveCalls(function)))
      return failure();
  }
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    if (function.isPublic() && isDeviceFunction(function) &&
        failed(driveExport(function)))
      return failure();
  for (FunctionOpInterface function : hosts)
    controllers.inlineSteps(function);

  inliner.eraseUnusedCallees();
  Generator generator(module);
  for (FunctionOpInterface function : getHostFunctions(module, hardware)) {
    function->walk(
        [](Operation *op) { op->removeAttr(KinDialect::kDependenceAttrName); });
    if (explain)
      forEachHostCall(function, [](Location loc, StringRef why) {
        emitRemark(loc, "this runs on the host, since ") << why;
      });
    if (!containsOpIf(*function,
                      [&](Operation *op) { return controllers.isStep(op); }))
      continue;
    keepConstantsOnHost(function, generator);
    generateKernels(function);
    moveElementAccesses(function, symbols.getTable(), hardware, functions);
  }

  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    if (!isDeviceFunction(function))
      continue;
    function->walk(
        [](Operation *op) { op->removeAttr(KinDialect::kDependenceAttrName); });
    if (hardware.getHardware(function).getBackend().empty())
      symbols.getTable().erase(function);
    else if (failed(finishDeviceFunction(function)))
      return failure();
  }
  return success();
}

namespace {
struct GenerateDeviceStepsPass
    : kin::impl::GenerateDeviceStepsPassBase<GenerateDeviceStepsPass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    auto namesDevice = [&](Operation *op) {
      auto site = dyn_cast<DispatchSite>(op);
      auto name =
          site ? site.getHardwareAttr()
               : op->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName);
      const HardwareNode *node =
          name ? hardware.getTree().lookup(name.getName()) : nullptr;
      return node && !lookupDriver(&getContext(), *node).empty();
    };
    return containsOpIf(*module, namesDevice)
               ? StepGenerator{module, hardware, explain}.run()
               : success();
  }
};
} // namespace

//===- OutlineGPU.cpp - The pass kin-outline-gpu --------------------------===//

#include "kin/Conversion/Passes.h"

#include "Codegen/Kernel.h"
#include "Codegen/LoweringPass.h"
#include "Conversion/KinToGPU/Launcher.h"
#include "Conversion/KinToGPU/OutlineKernel.h"
#include "Dispatch/Sites.h"
#include "mlir/IR/Iterators.h"

namespace mlir::kin {
#define GEN_PASS_DEF_OUTLINEGPUPASS
#include "kin/Conversion/Passes.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

namespace {
/// Moves one module's code for GPU back ends into `gpu.module`s.
struct ModuleOutliner {
  LogicalResult run();
  bool isDeviceFunction(Operation *op) const;
  /// The ops of these kinds with which host code gives work to a GPU.
  template <typename... Ops>
  SmallVector<Operation *> findSites();
  LogicalResult turnIntoLaunches();
  LogicalResult eraseDeviceCode();

  ModuleOp module;
  const ModuleHardware &hardware;
  SymbolTable symbols{module};
  /// The host functions that have had sites.
  SetVector<Operation *> rewritten{};
};
} // namespace

bool ModuleOutliner::isDeviceFunction(Operation *op) const {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return function &&
         (!function.isExternal() ||
          function->hasAttr(KinDialect::kHardwareAttrName)) &&
         lookupGPUBackend(op->getContext(), hardware.getHardware(function));
}

template <typename... Ops>
SmallVector<Operation *> ModuleOutliner::findSites() {
  SmallVector<Operation *> sites;
  for (Operation &top : module)
    if (isa<FunctionOpInterface, SpecializeOp>(top) && !isDeviceFunction(&top))
      top.walk([&](Operation *op) {
        if (!isa<Ops...>(op) || isLibraryCall(op) ||
            !getGPU(op, symbols, hardware))
          return;
        sites.push_back(op);
        if (op != &top)
          rewritten.insert(&top);
      });
  return sites;
}

LogicalResult ModuleOutliner::turnIntoLaunches() {
  GeneratedKernels generated;
  for (Operation *site : findSites<MapOp, ReduceOp, func::CallOp>()) {
    Launcher launcher(site, *getGPU(site, symbols, hardware), symbols,
                      generated);
    for (func::FuncOp callee : launcher.getCallees())
      if (failed(verifyNoGroupMemory(callee)))
        return failure();
    if (auto map = dyn_cast<MapOp>(site))
      launchMap(map, launcher);
    else if (auto reduce = dyn_cast<ReduceOp>(site))
      launchReduce(reduce, launcher);
    else if (failed(launchCall(cast<func::CallOp>(site), launcher)))
      return failure();
  }
  return success();
}

/// Erases the device functions, and the private symbols that only they use.
LogicalResult ModuleOutliner::eraseDeviceCode() {
  SetVector<Operation *> erased, candidates;
  for (Operation &op : module) {
    if (!isDeviceFunction(&op))
      continue;
    erased.insert(&op);
    forEachSymbolUse(&op, [&](StringAttr name) {
      if (auto used = symbols.lookup<SymbolOpInterface>(name);
          used && used.isPrivate())
        candidates.insert(used);
    });
  }
  if (erased.empty())
    return success();

  DenseSet<Operation *> needed;
  for (Operation &op : module)
    if (!erased.contains(&op))
      forEachSymbolUse(
          &op, [&](StringAttr name) { needed.insert(symbols.lookup(name)); });
  for (Operation *function : erased)
    if (needed.contains(function) ||
        cast<SymbolOpInterface>(function).isPublic())
      return emitError(function->getLoc(), "code for ")
             << hardware.getHardware(function).getName()
             << " has no address on the host; call this function directly";
  for (Operation *candidate : candidates)
    if (!needed.contains(candidate))
      erased.insert(candidate);
  for (Operation *op : erased)
    symbols.erase(op);
  return success();
}

/// Folding as it goes, an `Emitter` leaves many constants behind.
static void eraseUnusedValues(Operation *function) {
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op) && isPure(op))
      op->erase();
  });
}

LogicalResult ModuleOutliner::run() {
  if (failed(turnIntoLaunches()))
    return failure();

  llvm::MapVector<std::pair<Operation *, const HardwareNode *>, KernelUses>
      kernels;
  for (Operation *site : findSites<LaunchOp, SpecializeOp>()) {
    auto callee =
        cast<FlatSymbolRefAttr>(cast<DispatchSite>(site).getCalleeAttr());
    auto instance = symbols.lookup<func::FuncOp>(callee.getAttr());
    if (!instance)
      return emitError(site->getLoc(), "cannot outline ")
             << callee << " before it is resolved; run --kin-resolve first";
    KernelUses &uses = kernels[{instance, getGPU(site, symbols, hardware)}];
    if (auto launch = dyn_cast<LaunchOp>(site))
      uses.launches.push_back(launch);
    else
      uses.specializations.push_back(cast<SpecializeOp>(site));
  }

  Inliner inliner(symbols, hardware);
  DenseMap<const HardwareNode *, std::unique_ptr<DeviceModule>> devices;
  for (auto &[key, uses] : kernels) {
    auto [instance, node] = key;
    std::unique_ptr<DeviceModule> &device = devices[node];
    if (!device)
      device = std::make_unique<DeviceModule>(
          symbols, *node, *lookupGPUBackend(module.getContext(), *node));
    if (failed(outlineKernel(cast<func::FuncOp>(instance), uses, *device,
                             inliner)))
      return failure();
  }
  llvm::for_each(rewritten, eraseUnusedValues);
  return eraseDeviceCode();
}

namespace {
struct OutlineGPUPass : kin::impl::OutlineGPUPassBase<OutlineGPUPass> {
  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &hardware) override {
    return ModuleOutliner{module, hardware}.run();
  }
};
} // namespace

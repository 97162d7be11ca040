//===- HostCode.cpp - Finds the code that a pass lowers -------------------===//

#include "Codegen/HostCode.h"

#include "kin/Backend/GPUBackend.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::kin;

LogicalResult
kin::visitUntilFailure(Operation *root,
                       function_ref<LogicalResult(Operation *)> visit) {
  WalkResult result = root->walk<WalkOrder::PreOrder>(
      [&](Operation *op) { return WalkResult(visit(op)); });
  return failure(result.wasInterrupted());
}

InFlightDiagnostic kin::emitCannotLower(Operation *op) {
  return emitError(op->getLoc()) << "cannot lower '" << op->getName() << "'";
}

Type kin::findType(Operation *op, function_ref<bool(Type)> matches) {
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (matches(type))
      return type;
  return nullptr;
}

LogicalResult kin::forEachModule(
    ModuleOp root,
    function_ref<LogicalResult(ModuleOp, const ModuleHardware &)> visit) {
  for (ModuleOp nested : root.getOps<ModuleOp>())
    if (failed(forEachModule(nested, visit)))
      return failure();
  std::optional<ModuleHardware> hardware = ModuleHardware::get(root);
  return hardware ? visit(root, *hardware) : failure();
}

SmallVector<FunctionOpInterface>
kin::getHostFunctions(ModuleOp module, const ModuleHardware &hardware) {
  SmallVector<FunctionOpInterface> functions;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (!function.isExternal() &&
        hardware.getHardware(function).getBackend() == kHostBackend)
      functions.push_back(function);
  return functions;
}

bool kin::usesSharedLowering(MLIRContext *context, const HardwareNode &node) {
  return node.getBackend() == kHostBackend || lookupGPUBackend(context, node) ||
         (node.getBackend().empty() && !node.getDriver().empty());
}

SmallVector<FunctionOpInterface>
kin::getLoweredFunctions(ModuleOp module, const ModuleHardware &hardware) {
  SmallVector<FunctionOpInterface> functions;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (!function.isExternal() &&
        usesSharedLowering(module.getContext(), hardware.getHardware(function)))
      functions.push_back(function);
  return functions;
}

const HardwareNode &kin::getPlacement(Operation *op,
                                      const ModuleHardware &hardware) {
  if (auto site = dyn_cast<DispatchSite>(op); site && site.getHardwareAttr())
    return hardware.lookup(site.getHardwareAttr());
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp())
    if (auto mark =
            op->getAttrOfType<HardwareAttr>(cpu::CPUDialect::kHardwareAttrName))
      return hardware.lookup(mark);
  return hardware.getHardware(op);
}

const HardwareNode *kin::getGPU(Operation *op, const SymbolTable &symbols,
                                const ModuleHardware &hardware) {
  const HardwareNode *node = nullptr;
  if (isa<DispatchSite>(op)) {
    node = &getPlacement(op, hardware);
  } else if (isLibraryCall(op)) {
    node = &hardware.getHardware(op);
  } else if (auto call = dyn_cast<func::CallOp>(op)) {
    // A declaration runs where it is called, unless it is pinned.
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (callee && (!callee.isExternal() ||
                   callee->hasAttr(KinDialect::kHardwareAttrName)))
      node = &hardware.getHardware(callee);
  } else if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
    if (auto mark =
            symbols.lookup(launch.getKernelModuleName())
                ->getAttrOfType<HardwareAttr>(KinDialect::kHardwareAttrName))
      node = &hardware.lookup(mark);
  }
  return node && !lookupDriver(op->getContext(), *node).empty() ? node
                                                                : nullptr;
}

bool kin::isLibraryCall(Operation *op) {
  return isa<func::CallOp>(op) && op->hasAttr(KinDialect::kHardwareAttrName);
}

const HardwareNode &kin::getDeviceNode(MLIRContext *context,
                                       const HardwareNode &node) {
  const HardwareNode *top = &node;
  while (top->getParent()->getBackend() == node.getBackend() &&
         lookupDriver(context, *top->getParent()) ==
             lookupDriver(context, node))
    top = top->getParent();
  return *top;
}

const HardwareNode &kin::getRunningCPU(Operation *op,
                                       const ModuleHardware &hardware) {
  const HardwareNode &node = getPlacement(op, hardware);
  return node.getTriple().empty()
             ? hardware.getCPU(op->getParentOfType<ModuleOp>())
             : node;
}

void kin::markLowered(Operation *function, const HardwareNode &node) {
  MLIRContext *context = function->getContext();
  function->removeDiscardableAttr(KinDialect::kPatternAttrName);
  function->setDiscardableAttr(KinDialect::kHardwareAttrName,
                               HardwareAttr::get(context, node.getName()));
  for (StringRef mark :
       {KinDialect::kResolvedAttrName, KinDialect::kLiteralAttrName})
    function->setDiscardableAttr(mark, UnitAttr::get(context));
}

//===- AssignHardware.cpp - The pass kin-assign-hardware ------------------===//

#include "kin/Transforms/LoweringPasses.h"

#include "Codegen/LoweringPass.h"
#include "Dialect/Link.h"
#include "Dispatch/Devices.h"
#include "Dispatch/Sites.h"

namespace mlir::kin {
#define GEN_PASS_DEF_ASSIGNHARDWAREPASS
#include "kin/Transforms/LoweringPasses.h.inc"
} // namespace mlir::kin

using namespace mlir;
using namespace mlir::kin;

static LogicalResult verifyHasBackend(Operation *op, const HardwareNode &node) {
  if (!node.getBackend().empty())
    return success();
  // A driver gives it memory, and overloads that call libraries.
  if (!node.getDriver().empty() && !isa<DispatchSite>(op) && !isPlaced(op))
    return success();
  if (!node.getDriver().empty())
    return emitCannotLower(op) << " for " << node.getName()
                               << ", which has no back end, and runs only its "
                                  "own overloads";
  return emitError(op->getLoc(), "cannot lower code for ")
         << node.getName()
         << ", which has no back end; name hardware beneath it";
}

static LogicalResult markFunction(FunctionOpInterface function,
                                  const ModuleHardware &hardware) {
  const HardwareNode &node = hardware.getHardware(function);
  markLowered(function, node);
  // Only a kernel has a work item to call it with.
  if (llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<ItemType>))
    function.setPrivate();
  if (failed(verifyHasBackend(function, node)))
    return failure();
  return visitUntilFailure(function, [&](Operation *op) {
    DeviceAttr device = findDevice(op->getResultTypes());
    if (device &&
        failed(verifyHasBackend(op, hardware.lookup(device.getHardware()))))
      return failure();
    if (isa<FailureRecordOp, UploadOnceOp>(op) &&
        hardware.lookup(device.getHardware()).getBackend() == kHostBackend)
      return LogicalResult(emitCannotLower(op)
                           << " for " << device.getHardware().getName()
                           << ", which uses the host's memory");
    if (isPlaced(op))
      return verifyHasBackend(op, hardware.getHardware(op));
    return isa<DispatchSite>(op)
               ? verifyHasBackend(op, getPlacement(op, hardware))
               : success();
  });
}

/// A stage's output may be printed, and read again from anywhere.
static void makeLinksAbsolute(Operation *declaration) {
  Builder b(declaration->getContext());
  auto entries = llvm::to_vector(
      declaration->getAttrOfType<ArrayAttr>(KinDialect::kLinkAttrName));
  for (Attribute &entry : entries)
    if (auto path = dyn_cast<StringAttr>(entry))
      entry = b.getStringAttr(resolveLinkPath(declaration, path));
  declaration->setAttr(KinDialect::kLinkAttrName, b.getArrayAttr(entries));
}

namespace {
struct AssignHardwarePass
    : kin::impl::AssignHardwarePassBase<AssignHardwarePass> {
  using Base::Base;

  LogicalResult runOnModule(ModuleOp module,
                            const ModuleHardware &known) override {
    auto record = [&](StringRef name, StringRef option) {
      const HardwareNode *node = known.lookupOption(option);
      if (node)
        module->setAttr(name,
                        HardwareAttr::get(&getContext(), node->getName()));
      return node;
    };
    if (!record(KinDialect::kHardwareAttrName, hardware))
      return failure();
    if (!host.empty()) {
      const HardwareNode *cpu = record(KinDialect::kHostAttrName, host);
      if (!cpu)
        return failure();
      if (cpu->getTriple().empty())
        return emitError(module.getLoc(), "the host must be a CPU, not ")
               << cpu->getName();
    }
    for (Operation *declaration : getLinkedDeclarations(module))
      makeLinksAbsolute(declaration);
    for (TargetOp target : module.getOps<TargetOp>())
      if (std::optional<std::string> driver = target.getSpec().driver)
        target->setAttr(TargetOp::kDriverAttrName,
                        StringAttr::get(&getContext(), *driver));
    for (SpecializeOp signature : module.getOps<SpecializeOp>())
      if (failed(verifyHasBackend(signature, getPlacement(signature, known))))
        return failure();
    for (auto function : module.getOps<FunctionOpInterface>())
      if (!function.isExternal() && failed(markFunction(function, known)))
        return failure();
    // Each site now says where it runs, and that is all that these spaces did.
    eraseDevices(module, [&](DeviceAttr device) {
      return known.lookup(device.getHardware()).getBackend() == kHostBackend;
    });
    return success();
  }
};
} // namespace

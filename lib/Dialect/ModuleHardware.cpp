//===- ModuleHardware.cpp - The hardware that a module knows --------------===//

#include "kin/Dialect/ModuleHardware.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::kin;

ModuleHardware::ModuleHardware(ModuleOp module)
    : module(module),
      tree(HardwareTree::extend(getExtensions(module.getContext()).hardware)) {}

std::optional<ModuleHardware> ModuleHardware::get(ModuleOp module) {
  SmallVector<ModuleOp> scopes;
  for (ModuleOp scope = module; scope;
       scope = scope->getParentOfType<ModuleOp>())
    scopes.push_back(scope);

  ModuleHardware hardware(module);
  for (ModuleOp scope : llvm::reverse(scopes))
    if (failed(hardware.addTargets(scope)))
      return std::nullopt;
  if (failed(hardware.verifyNames()))
    return std::nullopt;
  return hardware;
}

/// `chain` is a walk from a target to its parents that came back to `repeated`.
static LogicalResult reportCycle(TargetOp repeated, ArrayRef<TargetOp> chain) {
  InFlightDiagnostic error = repeated.emitError("hardware extends itself: ");
  for (TargetOp target :
       llvm::make_range(llvm::find(chain, repeated), chain.end()))
    error << target.getNode().getName() << " -> ";
  return error << repeated.getNode().getName();
}

LogicalResult ModuleHardware::addTargets(ModuleOp scope) {
  DenseMap<HardwareAttr, TargetOp> pending;
  for (TargetOp target : scope.getOps<TargetOp>()) {
    auto [first, isNew] = pending.try_emplace(target.getNode(), target);
    if (isNew)
      continue;
    InFlightDiagnostic error = target.emitError("hardware '")
                               << target.getNode().getName()
                               << "' already exists";
    error.attachNote(first->second.getLoc()) << "declared here";
    return error;
  }

  // Declaration order is free, so a target waits for its ancestors.
  for (TargetOp target : scope.getOps<TargetOp>()) {
    llvm::SmallSetVector<TargetOp, 4> chain;
    for (TargetOp link = pending.lookup(target.getNode()); link;
         link = pending.lookup(link.getExtends())) {
      if (!chain.insert(link))
        return reportCycle(link, chain.getArrayRef());
      if (tree.lookup(link.getExtends().getName()))
        break;
    }
    for (TargetOp link : llvm::reverse(chain)) {
      if (llvm::Error error = tree.add(link.getSpec()).takeError())
        return emitError(link.getLoc(), llvm::toString(std::move(error)));
      pending.erase(link.getNode());
    }
  }
  return success();
}

LogicalResult ModuleHardware::verifyNames() const {
  auto verify = [&](Operation *op, Attribute attr) {
    auto hardware = dyn_cast_if_present<HardwareAttr>(attr);
    if (!hardware || tree.lookup(hardware.getName()))
      return true;
    emitError(op->getLoc(), tree.describeUnknown(hardware.getName()));
    return false;
  };
  WalkResult result = module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<ModuleOp>(op) && op != module)
      return WalkResult::skip();
    Attribute placement;
    if (auto site = dyn_cast<DispatchSite>(op))
      placement = site.getHardwareAttr();
    else if (auto overload = dyn_cast<Overload>(op))
      placement = overload.getHardwareAttr();
    bool known = verify(op, placement) &&
                 llvm::all_of(op->getDiscardableAttrs(), [&](NamedAttribute a) {
                   return verify(op, a.getValue());
                 });
    return known ? WalkResult::advance() : WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

const HardwareNode &ModuleHardware::lookup(HardwareAttr attr) const {
  const HardwareNode *node = tree.lookup(attr.getName());
  assert(node && "the attribute is not from this module");
  return *node;
}

const HardwareNode *ModuleHardware::lookupMark(Operation *op,
                                               StringRef name) const {
  auto mark = op->getAttrOfType<HardwareAttr>(name);
  return mark ? &lookup(mark) : nullptr;
}

const HardwareNode *ModuleHardware::lookupOption(StringRef option) const {
  if (option.empty())
    return &getHardware(module);
  const HardwareNode *node = tree.lookup(option);
  if (!node)
    emitError(module->getLoc(), tree.describeUnknown(option));
  return node;
}

const HardwareNode &ModuleHardware::getHardware(Operation *function) const {
  for (Operation *op : {function, static_cast<Operation *>(module)})
    if (const HardwareNode *node =
            lookupMark(op, KinDialect::kHardwareAttrName))
      return *node;
  return *tree.lookup(kBaselineHardware);
}

const HardwareNode &ModuleHardware::getCPU(Operation *function) const {
  for (const HardwareNode *node :
       {&getHardware(function), &getHardware(module),
        lookupMark(module, KinDialect::kHostAttrName)})
    if (node && !node->getTriple().empty())
      return *node;
  return *tree.lookup(kBaselineHardware);
}

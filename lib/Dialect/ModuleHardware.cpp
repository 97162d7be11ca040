//===- ModuleHardware.cpp - The hardware that a module knows --------------===//

#include "kin/Dialect/ModuleHardware.h"

#include "Hardware/DeviceCapabilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::kin;

ModuleHardware::ModuleHardware(ModuleOp module)
    : module(module),
      tree(HardwareTree::extend(getExtensions(module.getContext()).hardware)) {}

/// Whether the context has been given the very node that `target` declares.
static bool isInContext(TargetOp target) {
  const HardwareTree &known = getExtensions(target.getContext()).hardware;
  HardwareSpec spec = target.getSpec();
  const HardwareNode *old = known.lookup(spec.name);
  spec.name += "_again";
  HardwareTree scratch = HardwareTree::extend(known);
  const HardwareNode *node =
      llvm::expectedToOptional(scratch.add(spec)).value_or(nullptr);
  auto describe = [](const HardwareNode *each) {
    return std::tuple(each->getParent(), each->getBackend(), each->getChip(),
                      each->getDriver(), each->has(Capability::F16),
                      each->has(Capability::F64),
                      each->has(Capability::Atomics64),
                      each->has(Capability::OwnMemory));
  };
  return old && node && describe(old) == describe(node);
}

std::optional<ModuleHardware>
ModuleHardware::get(ModuleOp module, ArrayRef<ModuleOp> libraries) {
  SmallVector<SmallVector<TargetOp>> scopes;
  DenseSet<DictionaryAttr> declared;
  for (ModuleOp scope = module; scope;
       scope = scope->getParentOfType<ModuleOp>())
    for (TargetOp target :
         scopes.emplace_back(llvm::to_vector(scope.getOps<TargetOp>())))
      if (!libraries.empty())
        declared.insert(target->getAttrDictionary());

  ModuleHardware hardware(module);
  for (ModuleOp library : libraries)
    for (TargetOp target : library.getOps<TargetOp>())
      if (declared.insert(target->getAttrDictionary()).second &&
          !isInContext(target))
        hardware.libraryTargets.push_back(target);
  llvm::append_range(scopes.front(), hardware.libraryTargets);

  for (ArrayRef<TargetOp> targets : llvm::reverse(scopes))
    if (failed(hardware.addTargets(targets)))
      return std::nullopt;
  if (failed(hardware.applyFacts()) || failed(hardware.verifyNames(module)))
    return std::nullopt;
  for (ModuleOp library : libraries)
    if (failed(hardware.verifyNames(library)))
      return std::nullopt;
  return hardware;
}

/// `chain` is a walk from a target to its parents that came back to `repeated`.
static LogicalResult reportCycle(TargetOp repeated, ArrayRef<TargetOp> chain) {
  InFlightDiagnostic error =
      emitError(repeated.getLoc(), "hardware extends itself: ");
  for (TargetOp target :
       llvm::make_range(llvm::find(chain, repeated), chain.end()))
    error << target.getNode().getName() << " -> ";
  return error << repeated.getNode().getName();
}

LogicalResult ModuleHardware::addTargets(ArrayRef<TargetOp> targets) {
  DenseMap<HardwareAttr, TargetOp> pending;
  for (TargetOp target : targets) {
    auto [first, isNew] = pending.try_emplace(target.getNode(), target);
    if (isNew)
      continue;
    InFlightDiagnostic error = emitError(target.getLoc(), "hardware '")
                               << target.getNode().getName()
                               << "' already exists";
    error.attachNote(first->second.getLoc()) << "declared here";
    return error;
  }

  // Declaration order is free, so a target waits for its ancestors.
  for (TargetOp target : targets) {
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

LogicalResult ModuleHardware::applyFacts() {
  auto list = module->getAttrOfType<ArrayAttr>(KinDialect::kPresentAttrName);
  if (!list)
    return success();
  tree = HardwareTree::copy(tree);
  for (auto present : list.getAsRange<PresentAttr>()) {
    const HardwareNode *node = lookupOption(present.getNode().getName());
    if (!node)
      return failure();
    tree.applyFacts(*node,
                    {present.getChip(), findLacking(present.getCapabilities()),
                     present.getDriverVersion()});
  }
  return success();
}

LogicalResult ModuleHardware::verifyNames(ModuleOp scope) const {
  auto verify = [&](Operation *op, Attribute attr) {
    auto hardware = dyn_cast_if_present<HardwareAttr>(attr);
    if (!hardware || tree.lookup(hardware.getName()))
      return true;
    emitError(op->getLoc(), tree.describeUnknown(hardware.getName()));
    return false;
  };
  auto verifyDevices = [&](Operation *op) {
    auto isKnown = [&](Type type) {
      DeviceAttr device = getDevice(type);
      return !device || verify(op, device.getHardware());
    };
    auto function = dyn_cast<FunctionOpInterface>(op);
    return llvm::all_of(op->getResultTypes(), isKnown) &&
           llvm::all_of(op->getOperandTypes(), isKnown) &&
           (!function || (llvm::all_of(function.getArgumentTypes(), isKnown) &&
                          llvm::all_of(function.getResultTypes(), isKnown)));
  };
  auto verifyMark = [&](Operation *op, NamedAttribute mark) {
    if (auto device = dyn_cast<DeviceAttr>(mark.getValue()))
      return verify(op, device.getHardware());
    if (mark.getName() != KinDialect::kMovesAttrName)
      return verify(op, mark.getValue());
    return llvm::all_of(cast<ArrayAttr>(mark.getValue()).getAsRange<MoveAttr>(),
                        [&](MoveAttr move) {
                          return verify(op, move.getFrom()) &&
                                 verify(op, move.getTo());
                        });
  };
  WalkResult result = scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<ModuleOp>(op) && op != scope)
      return WalkResult::skip();
    Attribute placement;
    if (auto site = dyn_cast<DispatchSite>(op))
      placement = site.getHardwareAttr();
    else if (auto overload = dyn_cast<Overload>(op))
      placement = overload.getHardwareAttr();
    else if (auto query = dyn_cast<QueryOp>(op))
      placement = query.getHardwareAttr();
    bool known =
        verify(op, placement) && verifyDevices(op) &&
        llvm::all_of(op->getRawDictionaryAttrs(),
                     [&](NamedAttribute mark) { return verifyMark(op, mark); });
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

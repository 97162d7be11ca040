//===- Machine.cpp - The hardware that code can run on here ---------------===//

#include "kin/Execution/Machine.h"

#include "Codegen/ABI/DeviceMetadata.h"
#include "Codegen/HostCode.h"
#include "Dispatch/Sites.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::kin;

static bool isCPU(const HardwareNode &node) {
  return !node.getTriple().empty();
}

bool kin::canRunEntry(const HardwareNode &node) {
  return node.getBackend() == kHostBackend &&
         (!isCPU(node) || runsOnThisMachine(node));
}

static LogicalResult emitMissingCPU(Operation *function, StringRef cpu,
                                    const HardwareTree &tree) {
  return function->emitError()
         << "this machine cannot run code for " << cpu << "; its CPU is "
         << tree.lookup(kNativeHardware)->getName();
}

LogicalResult kin::checkEntryCanRun(Operation *entry,
                                    const ModuleHardware &hardware,
                                    StringRef option) {
  const HardwareNode *node = hardware.lookupOption(option);
  if (!node)
    return failure();
  if (entry->hasAttr(KinDialect::kHardwareAttrName))
    node = &hardware.getHardware(entry);
  if (canRunEntry(*node))
    return success();
  if (node->getBackend() == kHostBackend)
    return emitMissingCPU(entry, node->getName(), hardware.getTree());

  InFlightDiagnostic error = entry->emitError()
                             << "the entry needs hardware with the host back "
                                "end, but "
                             << node->getName() << " has ";
  if (node->getBackend().empty())
    return error << "no back end";
  return error << "the back end " << node->getBackend();
}

LogicalResult kin::checkCodeCanRun(ModuleOp module, const HardwareTree &tree) {
  // Lowering leaves only the chip. The first node to have it introduced it.
  llvm::StringSet<> present;
  llvm::StringMap<StringRef> missing;
  for (const HardwareNode *node : tree.getNodes()) {
    if (!isCPU(*node))
      continue;
    if (runsOnThisMachine(*node))
      present.insert(node->getChip());
    else
      missing.try_emplace(node->getChip(), node->getName());
  }
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    std::optional<StringRef> chip = function.getTargetCpu();
    if (chip && !function.isExternal() && !present.contains(*chip))
      return emitMissingCPU(
          function, missing.try_emplace(*chip, *chip).first->second, tree);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

/// The nodes beneath `family` that name a chip of their own, each after its
/// parent.
static SmallVector<const HardwareNode *> getChips(const HardwareTree &tree,
                                                  const HardwareNode &family) {
  return llvm::filter_to_vector(tree.getNodes(), [&](const HardwareNode *node) {
    return node != &family && node->isWithin(family) &&
           node->getBackend() == family.getBackend() &&
           node->getChip() != node->getParent()->getChip();
  });
}

/// The deepest of `chips` whose code runs on all of `devices`, or null.
static const HardwareNode *findDeepest(ArrayRef<const HardwareNode *> chips,
                                       const Backend &backend,
                                       ArrayRef<kin_device_info> devices) {
  const HardwareNode *deepest = nullptr;
  for (const HardwareNode *node : chips)
    if ((!deepest || node->getDepth() > deepest->getDepth()) &&
        llvm::all_of(devices, [&](const kin_device_info &device) {
          return backend.runsOn(*node, device.chip);
        }))
      deepest = node;
  return deepest;
}

/// The ordinals of each hardware that code is placed on. It avoids
/// `DenseSet<int64_t>`: upstream's verifier of `scf.index_switch` puts any
/// number in one, and would be linked with this copy, which has assertions.
using Placements =
    llvm::MapVector<HardwareAttr, SetVector<int64_t, SmallVector<int64_t>,
                                            llvm::SmallDenseSet<int64_t>>>;

static Placements findPlacements(ModuleOp module) {
  Placements found;
  AttrTypeWalker walker;
  walker.addWalk([&](DeviceAttr device) {
    found[device.getHardware()].insert(device.getOrdinal());
    return WalkResult::skip();
  });
  walker.addWalk([&](HardwareAttr hardware) { found[hardware]; });
  module.walk([&](Operation *op) {
    // These name a place in the tree, and run nothing there.
    if (isa<Overload, TargetOp>(op))
      return;
    walker.walk<WalkOrder::PreOrder>(op->getAttrDictionary());
    for (Type type : op->getResultTypes())
      walker.walk<WalkOrder::PreOrder>(type);
  });
  return found;
}

/// What `family` stands for here. Emits an error and returns null if its
/// devices fit no node.
static const HardwareNode *bindFamily(ModuleOp module, const HardwareTree &tree,
                                      const HardwareNode &family,
                                      ArrayRef<int64_t> ordinals) {
  const GPUBackend *backend = lookupGPUBackend(module.getContext(), family);
  if (!backend || !family.getChip().empty())
    return &family;

  std::string driver = lookupDriver(module.getContext(), family).str();
  SmallVector<kin_device_info, 2> devices;
  for (int64_t ordinal : ordinals) {
    kin_device_id id{driver.c_str(), ordinal};
    kin_error ignored;
    if (kin_device_describe(&id, &devices.emplace_back(), &ignored) != KIN_OK)
      devices.pop_back();
  }
  if (llvm::any_of(devices, [](const kin_device_info &device) {
        return !(device.capabilities & KIN_DEVICE_ATOMICS64);
      }))
    module->setAttr(KinDialect::kNarrowAtomicsAttrName,
                    UnitAttr::get(module.getContext()));

  SmallVector<const HardwareNode *> chips = getChips(tree, family);
  if (chips.empty())
    return &family;
  // Any chip will do for code that can only report that its device is missing.
  if (devices.empty())
    return chips.front();
  if (const HardwareNode *node = findDeepest(chips, *backend, devices))
    return node;
  auto names =
      llvm::map_range(chips, [](auto *node) { return node->getName(); });
  InFlightDiagnostic error = emitError(module.getLoc(), "no node beneath ")
                             << family.getName() << " runs on the device '"
                             << StringRef(devices.back().name)
                             << "', whose chip is "
                             << StringRef(devices.back().chip)
                             << "; the nodes are " << llvm::join(names, ", ");
  error.attachNote() << "a kin.target with a 'chip' adds one";
  return nullptr;
}

LogicalResult kin::bindToMachine(ModuleOp module, LoweringOptions &options) {
  MLIRContext *context = module.getContext();
  std::optional<ModuleHardware> hardware = ModuleHardware::get(module);
  if (!hardware)
    return failure();
  Placements placements = findPlacements(module);
  auto offload = HardwareAttr::get(context, options.offload);
  // A file of overloads may yet declare it. If none does, offload says so.
  if (hardware->getTree().lookup(options.offload))
    placements[offload];

  SmallVector<Attribute> moves;
  for (auto &[name, ordinals] : placements) {
    if (ordinals.empty() || name == offload)
      ordinals.insert(0);
    const HardwareNode &family = hardware->lookup(name);
    const HardwareNode *node =
        bindFamily(module, hardware->getTree(), family, ordinals.getArrayRef());
    if (!node)
      return failure();
    if (node == &family)
      continue;
    auto chip = HardwareAttr::get(context, node->getName());
    moves.push_back(MoveAttr::get(context, name, chip, nullptr));
    if (name == offload)
      options.offload = node->getName();
    module.walk([&](QueryOp query) {
      if (query.getHardwareAttr() == name)
        query.setHardwareAttr(chip);
    });
  }
  if (!moves.empty())
    module->setAttr(KinDialect::kMovesAttrName, ArrayAttr::get(context, moves));
  return success();
}

static MachineDevice describe(const HardwareTree &tree,
                              const HardwareNode &family,
                              const Backend *backend, int64_t ordinal,
                              const kin_device_info &info) {
  SmallVector<const HardwareNode *> chips = getChips(tree, family);
  MachineDevice device = {&family,
                          ordinal,
                          info.chip[0] == '\0' || !backend
                              ? &family
                              : findDeepest(chips, *backend, info),
                          info.name,
                          info.memory_bytes,
                          info.max_group_items,
                          info.max_group_bytes,
                          {}};
  for (auto [capability, bit] : kDeviceCapabilities)
    if (!(info.capabilities & bit))
      device.lacks.push_back(capability);
  return device;
}

std::vector<MachineDevice>
kin::findDevices(MLIRContext *context, const HardwareTree &tree, bool explain) {
  std::vector<MachineDevice> devices;
  for (const HardwareNode *family : tree.getNodes()) {
    std::string driver = lookupDriver(context, *family).str();
    if (driver.empty() || &getDeviceNode(context, *family) != family)
      continue;
    kin_error error = {};
    for (int64_t ordinal :
         llvm::seq(kin_device_count(driver.c_str(), &error))) {
      kin_device_id id{driver.c_str(), ordinal};
      if (kin_device_info info;
          kin_device_describe(&id, &info, &error) == KIN_OK)
        devices.push_back(describe(
            tree, *family, lookupBackend(context, *family), ordinal, info));
    }
    if (explain && error.code != KIN_OK)
      emitRemark(UnknownLoc::get(context))
          << family->getName() << ": " << StringRef(error.message);
  }
  return devices;
}

void kin::printDevices(ModuleOp module, const ModuleHardware &hardware,
                       bool explain, raw_ostream &os) {
  const HardwareTree &tree = hardware.getTree();
  const HardwareNode *native = tree.lookup(kNativeHardware);
  for (const HardwareNode *node : tree.getNodes())
    if (canRunEntry(*node))
      os << node->getName() << (node == native ? " (native)\n" : "\n");

  for (const MachineDevice &device :
       findDevices(module.getContext(), tree, explain)) {
    os << device.family->getName() << ", " << device.ordinal << ": "
       << device.name << " (";
    if (device.hardware && device.hardware != device.family)
      os << device.hardware->getName() << ", ";
    if (device.family->getBackend().empty())
      os << "no back end";
    else
      os << llvm::formatv("{0} MiB, groups of up to {1} items and {2} KiB",
                          device.memoryBytes >> 20, device.maxGroupItems,
                          device.maxGroupBytes >> 10);
    for (Capability capability : device.lacks)
      os << ", no " << getCapabilityName(capability);
    os << ")\n";
  }
}

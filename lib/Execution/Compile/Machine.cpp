//===- Machine.cpp - The hardware that code can run on here ---------------===//

#include "kin/Execution/Machine.h"

#include "Codegen/HostCode.h"
#include "Hardware/DeviceCapabilities.h"
#include "Runtime/Devices/Device.h"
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

/// Those of the devices `ordinals` of `node` that this machine has.
static SmallVector<kin_device_info, 2>
describeDevices(MLIRContext *context, const HardwareNode &node,
                ArrayRef<int64_t> ordinals) {
  std::string driver = lookupDriver(context, node).str();
  SmallVector<kin_device_info, 2> devices;
  for (int64_t ordinal : ordinals) {
    kin_device_id id{driver.c_str(), ordinal};
    kin_error ignored;
    if (kin_device_describe(&id, &devices.emplace_back(), &ignored) != KIN_OK)
      devices.pop_back();
  }
  return devices;
}

/// The chip that `node` takes from `devices`; empty unless they agree on one.
static StringRef findChip(const HardwareNode &node, const Backend &backend,
                          ArrayRef<kin_device_info> devices) {
  auto chips = llvm::map_range(devices, [](const kin_device_info &device) {
    return StringRef(device.chip);
  });
  return llvm::all_equal(chips) && backend.canTakeChip(node, *chips.begin())
             ? *chips.begin()
             : "";
}

/// What `family` stands for on `devices`. Emits an error and returns null if
/// its code cannot run on them.
static const HardwareNode *bindFamily(ModuleOp module, const HardwareTree &tree,
                                      const HardwareNode &family,
                                      const Backend &backend,
                                      ArrayRef<kin_device_info> devices) {
  SmallVector<const HardwareNode *> chips = getChips(tree, family);
  if (!family.getChip().empty() || chips.empty())
    return &family;
  // Any chip will do for code that can only report that its device is missing.
  if (devices.empty())
    return chips.front();
  if (const HardwareNode *node = findDeepest(chips, backend, devices))
    return node;
  if (!findChip(family, backend, devices).empty())
    return &family;
  InFlightDiagnostic error = emitError(module.getLoc(), "the back end ")
                             << backend.getName()
                             << " has no code that runs on ";
  llvm::interleave(
      devices,
      [&](const kin_device_info &device) {
        error << "'" << StringRef(device.name) << "', whose chip is "
              << StringRef(device.chip);
      },
      [&] { error << ", and on "; });
  return nullptr;
}

static PresentAttr describePresent(HardwareAttr name, const HardwareNode &node,
                                   const Backend &backend,
                                   ArrayRef<kin_device_info> devices) {
  uint32_t capabilities = KIN_DEVICE_ALL_CAPABILITIES;
  for (const kin_device_info &device : devices)
    capabilities &= device.capabilities;
  return PresentAttr::get(name.getContext(), name,
                          findChip(node, backend, devices), capabilities,
                          devices.front().driver_version);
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

  SmallVector<Attribute> moves, present;
  for (auto &[name, ordinals] : placements) {
    const HardwareNode &family = hardware->lookup(name);
    const GPUBackend *backend = lookupGPUBackend(context, family);
    if (!backend)
      continue;
    if (ordinals.empty() || name == offload)
      ordinals.insert(0);
    auto devices = describeDevices(context, family, ordinals.getArrayRef());
    const HardwareNode *node =
        bindFamily(module, hardware->getTree(), family, *backend, devices);
    if (!node)
      return failure();
    auto chip = HardwareAttr::get(context, node->getName());
    if (!devices.empty())
      present.push_back(describePresent(chip, *node, *backend, devices));
    if (node == &family)
      continue;
    // A gpu.module that is already made stays where it is.
    if (!devices.empty())
      present.push_back(describePresent(name, family, *backend, devices));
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
  if (!present.empty())
    module->setAttr(KinDialect::kPresentAttrName,
                    ArrayAttr::get(context, present));
  return success();
}

static MachineDevice describe(const HardwareTree &tree,
                              const HardwareNode &family,
                              const Backend *backend, int64_t ordinal,
                              const kin_device_info &info) {
  const HardwareNode *node =
      backend ? findDeepest(getChips(tree, family), *backend, info) : &family;
  if (!node &&
      (info.chip[0] == '\0' || backend->canTakeChip(family, info.chip)))
    node = &family;
  return {&family,
          ordinal,
          node,
          info.name,
          info.chip,
          info.memory_bytes,
          info.max_group_items,
          info.max_group_bytes,
          findLacking(info.capabilities),
          (info.capabilities & KIN_DEVICE_IS_CPU) != 0};
}

std::vector<MachineDevice> kin::findDevices(MLIRContext *context,
                                            const HardwareTree &tree,
                                            bool explain, StringRef only) {
  std::vector<MachineDevice> devices;
  for (const HardwareNode *family : tree.getNodes()) {
    std::string driver = lookupDriver(context, *family).str();
    if (driver.empty() || (!only.empty() && driver != only) ||
        &getDeviceNode(context, *family) != family)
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
    else if (!device.chip.empty())
      os << device.chip << ", ";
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

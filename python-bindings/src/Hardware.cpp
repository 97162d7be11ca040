//===- Hardware.cpp - The hardware tree, and the devices at hand ----------===//

#include "Context.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace kin;
using namespace nb::literals;

namespace {
struct Hardware {
  std::string name, backend, chip, driver;
  std::vector<std::string> path, capabilities;
  bool canRunEntry;
};

struct DeviceInfo {
  std::string family, hardware, name;
  int64_t ordinal, memoryBytes, maxGroupItems, maxGroupBytes;
  std::vector<std::string> capabilities;
};
} // namespace

static constexpr std::pair<KinCapability, const char *> kCapabilities[] = {
    {KinCapabilityF16, "f16"},
    {KinCapabilityF64, "f64"},
    {KinCapabilityAtomics64, "atomics64"},
    {KinCapabilityFusedMultiplyAdd, "fma"},
    {KinCapabilityOwnMemory, "own_memory"}};

static std::string getName(KinHardware node) {
  return kinHardwareIsNull(node) ? "" : toString(kinHardwareGetName(node));
}

nb::object kin::describeHardware(Context &context, KinHardware node) {
  Hardware copy = {getName(node),
                   toString(kinHardwareGetBackend(node)),
                   toString(kinHardwareGetChip(node)),
                   toString(kinHardwareGetDriver(context, node)),
                   {},
                   {},
                   kinHardwareCanRunEntry(node)};
  for (auto [capability, name] : kCapabilities)
    if (kinHardwareHas(node, capability))
      copy.capabilities.emplace_back(name);
  for (; !kinHardwareIsNull(node); node = kinHardwareGetParent(node))
    copy.path.push_back(getName(node));
  return nb::cast(std::move(copy));
}

static void addHardware(Context &self, const std::string &name,
                        const std::string &parent, const std::string &backend,
                        const std::string &chip, const nb::dict &capabilities) {
  std::vector<KinCapabilitySetting> settings;
  for (auto [capability, key] : kCapabilities)
    if (capabilities.contains(key))
      settings.push_back({capability, nb::cast<bool>(capabilities[key])});
  self.begin();
  if (kinHardwareIsNull(kinContextAddHardware(
          self, toRef(name), toRef(parent), toRef(backend), toRef(chip),
          std::ssize(settings), settings.data())))
    self.raise();
}

static nb::object lookupHardware(Context &self, const std::string &name) {
  self.begin();
  KinHardware node = kinContextLookupHardware(self, toRef(name));
  if (kinHardwareIsNull(node))
    self.raise("HardwareError");
  return describeHardware(self, node);
}

static nb::list listHardware(Context &self) {
  std::vector<KinHardware> nodes;
  kinContextWalkHardware(
      self,
      [](KinHardware node, void *all) {
        static_cast<decltype(nodes) *>(all)->push_back(node);
      },
      &nodes);
  nb::list described;
  for (KinHardware node : nodes)
    described.append(describeHardware(self, node));
  return described;
}

static void addDevice(const KinDevice *device, void *all) {
  DeviceInfo info = {getName(device->family), getName(device->hardware),
                     toString(device->name),  device->ordinal,
                     device->memoryBytes,     device->maxGroupItems,
                     device->maxGroupBytes,   {}};
  for (auto [isPresent, name] :
       {std::pair(device->hasF16, "f16"), std::pair(device->hasF64, "f64"),
        std::pair(device->hasAtomics64, "atomics64")})
    if (isPresent)
      info.capabilities.emplace_back(name);
  static_cast<std::vector<DeviceInfo> *>(all)->push_back(std::move(info));
}

static std::vector<DeviceInfo> listDevices(Context &self) {
  self.begin();
  return withoutGIL([&] {
    std::vector<DeviceInfo> devices;
    kinContextWalkDevices(self, /*explain=*/true, addDevice, &devices);
    return devices;
  });
}

void kin::bindHardware(nb::module_ &module, nb::class_<Context> &context) {
  nb::class_<Hardware>(module, "Hardware",
                       "A copy of a node of the hardware tree.")
      .def_ro("name", &Hardware::name)
      .def_ro("path", &Hardware::path)
      .def_ro("backend", &Hardware::backend)
      .def_ro("chip", &Hardware::chip)
      .def_ro("driver", &Hardware::driver)
      .def_ro("capabilities", &Hardware::capabilities)
      .def_ro("can_run_entry", &Hardware::canRunEntry);
  nb::class_<DeviceInfo>(module, "DeviceInfo",
                         "A device that a driver has found.")
      .def_ro("family", &DeviceInfo::family)
      .def_ro("ordinal", &DeviceInfo::ordinal)
      .def_ro("hardware", &DeviceInfo::hardware)
      .def_ro("name", &DeviceInfo::name)
      .def_ro("memory_bytes", &DeviceInfo::memoryBytes)
      .def_ro("max_group_items", &DeviceInfo::maxGroupItems)
      .def_ro("max_group_bytes", &DeviceInfo::maxGroupBytes)
      .def_ro("capabilities", &DeviceInfo::capabilities);
  context
      .def("add_hardware", addHardware, "name"_a, "parent"_a, "backend"_a,
           "chip"_a, "capabilities"_a,
           "Adds a node, which inherits what is left empty.")
      .def("lookup_hardware", lookupHardware, "name"_a,
           "The node called `name`, which may be \"native\".")
      .def("list_hardware", listHardware, "Each node, after its parent.")
      .def("list_devices", listDevices,
           "Loads each driver. The remarks say why one has no device.");
}

//===- Hardware.cpp - The hardware tree, and the devices at hand ----------===//

#include "Context.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

using namespace kin;
using namespace nb::literals;

/// The fields of `kin.mlir.hardware.DeviceInfo`.
using DeviceFields =
    std::tuple<std::string, int64_t, std::string, std::string, int64_t, int64_t,
               int64_t, std::vector<std::string>, bool>;

static constexpr std::pair<KinCapability, const char *> kCapabilities[] = {
    {KinCapabilityF16, "f16"},
    {KinCapabilityF64, "f64"},
    {KinCapabilityAtomics64, "atomics64"},
    {KinCapabilityFusedMultiplyAdd, "fma"},
    {KinCapabilityOwnMemory, "own_memory"}};

static std::string getName(KinHardware node) {
  return kinHardwareIsNull(node) ? "" : toString(kinHardwareGetName(node));
}

nb::tuple kin::describeHardware(Context &context, KinHardware node) {
  nb::list path, capabilities;
  for (KinHardware each = node; !kinHardwareIsNull(each);
       each = kinHardwareGetParent(each))
    path.append(getName(each));
  for (auto [capability, name] : kCapabilities)
    if (kinHardwareHas(node, capability))
      capabilities.append(name);
  return nb::make_tuple(getName(node), path,
                        toPython(kinHardwareGetBackend(node)),
                        toPython(kinHardwareGetChip(node)),
                        toPython(kinHardwareGetDriver(context, node)),
                        capabilities, kinHardwareCanRunEntry(node));
}

static void addHardware(Context &self, const std::string &name,
                        const std::string &parent, const std::string &backend,
                        const std::string &chip, const std::string &driver,
                        const nb::dict &capabilities) {
  std::vector<KinCapabilitySetting> settings;
  for (auto [capability, key] : kCapabilities)
    if (capabilities.contains(key))
      settings.push_back({capability, nb::cast<bool>(capabilities[key])});
  self.begin();
  if (kinHardwareIsNull(kinContextAddHardwareWithDriver(
          self, toRef(name), toRef(parent), toRef(backend), toRef(chip),
          toRef(driver), std::ssize(settings), settings.data())))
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
  std::vector<std::string> capabilities;
  for (auto [isPresent, name] :
       {std::pair(device->hasF16, "f16"), std::pair(device->hasF64, "f64"),
        std::pair(device->hasAtomics64, "atomics64")})
    if (isPresent)
      capabilities.emplace_back(name);
  static_cast<std::vector<DeviceFields> *>(all)->emplace_back(
      getName(device->family), device->ordinal, getName(device->hardware),
      toString(device->name), device->memoryBytes, device->maxGroupItems,
      device->maxGroupBytes, capabilities, device->isCPU);
}

static std::vector<DeviceFields> listDevices(Context &self,
                                             const std::string &driver) {
  self.begin();
  return withoutGIL([&] {
    std::vector<DeviceFields> devices;
    kinContextWalkDriverDevices(self,
                                mlirStringRefCreateFromCString(driver.c_str()),
                                /*explain=*/true, addDevice, &devices);
    return devices;
  });
}

void kin::bindHardware(nb::class_<Context> &context) {
  context
      .def("add_hardware", addHardware, "name"_a, "parent"_a, "backend"_a,
           "chip"_a, "driver"_a, "capabilities"_a,
           "Adds a node, which inherits what is left empty.")
      .def("lookup_hardware", lookupHardware, "name"_a,
           "The node called `name`, which may be \"native\".")
      .def("list_hardware", listHardware, "Each node, after its parent.")
      .def(
          "list_devices", listDevices, "driver"_a,
          "Loads that driver, or each. The remarks say why one has no device.");
}

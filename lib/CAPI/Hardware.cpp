//===- Hardware.cpp - The tree of hardware, and devices -------------------===//

#include "kin-c/Hardware.h"

#include "CAPI/Wrap.h"
#include "Toolkit/Toolkit.h"
#include "kin/Execution/Machine.h"

using namespace mlir;
using namespace mlir::kin;

static_assert(KinCapabilityF16 == static_cast<int>(Capability::F16) &&
                  KinCapabilityOwnMemory ==
                      static_cast<int>(Capability::OwnMemory),
              "KinCapability mirrors Capability");

static const HardwareTree &getTree(MlirContext context) {
  return getExtensions(unwrap(context)).hardware;
}

const HardwareNode *kin::lookupOrReport(MLIRContext *context,
                                        const HardwareTree &tree,
                                        StringRef name) {
  const HardwareNode *node = tree.lookup(name);
  if (!node)
    emitError(UnknownLoc::get(context), tree.describeUnknown(name));
  return node;
}

KinHardware kinContextAddHardware(MlirContext context, MlirStringRef name,
                                  MlirStringRef parent, MlirStringRef backend,
                                  MlirStringRef chip, intptr_t numSettings,
                                  const KinCapabilitySetting *settings) {
  return kinContextAddHardwareWithDriver(context, name, parent, backend, chip,
                                         /*driver=*/{}, numSettings, settings);
}

KinHardware kinContextAddHardwareWithDriver(
    MlirContext context, MlirStringRef name, MlirStringRef parent,
    MlirStringRef backend, MlirStringRef chip, MlirStringRef driver,
    intptr_t numSettings, const KinCapabilitySetting *settings) {
  HardwareSpec spec(unwrap(name), unwrap(parent));
  if (driver.length > 0)
    spec.driver = unwrap(driver);
  if (backend.length > 0)
    spec.backend = unwrap(backend);
  if (chip.length > 0)
    spec.chip = unwrap(chip);
  for (KinCapabilitySetting setting : ArrayRef(settings, numSettings))
    spec.capabilities.emplace_back(static_cast<Capability>(setting.capability),
                                   setting.isPresent);
  if (failed(addHardware(unwrap(context), spec)))
    return {};
  return wrap(getTree(context).lookup(spec.name));
}

KinHardware kinContextLookupHardware(MlirContext context, MlirStringRef name) {
  return wrap(lookupOrReport(unwrap(context), getTree(context), unwrap(name)));
}

void kinContextWalkHardware(MlirContext context,
                            void (*visit)(KinHardware, void *),
                            void *userData) {
  for (const HardwareNode *node : getTree(context).getNodes())
    visit(wrap(node), userData);
}

MlirStringRef kinHardwareGetName(KinHardware node) {
  return wrap(unwrap(node)->getName());
}

KinHardware kinHardwareGetParent(KinHardware node) {
  return wrap(unwrap(node)->getParent());
}

MlirStringRef kinHardwareGetBackend(KinHardware node) {
  return wrap(unwrap(node)->getBackend());
}

MlirStringRef kinHardwareGetChip(KinHardware node) {
  return wrap(unwrap(node)->getChip());
}

MlirStringRef kinHardwareGetDriver(MlirContext context, KinHardware node) {
  return wrap(lookupDriver(unwrap(context), *unwrap(node)));
}

bool kinHardwareHas(KinHardware node, KinCapability capability) {
  return unwrap(node)->has(static_cast<Capability>(capability));
}

bool kinHardwareIsWithin(KinHardware node, KinHardware ancestor) {
  return unwrap(node)->isWithin(*unwrap(ancestor));
}

bool kinHardwareCanRunEntry(KinHardware node) {
  return canRunEntry(*unwrap(node));
}

void kinContextWalkDevices(MlirContext context, bool explain,
                           void (*visit)(const KinDevice *, void *),
                           void *userData) {
  kinContextWalkDriverDevices(context, /*driver=*/{}, explain, visit, userData);
}

void kinAddCUDAHome(MlirStringRef folder) { cuda::addHome(unwrap(folder)); }

void kinContextWalkDriverDevices(MlirContext context, MlirStringRef driver,
                                 bool explain,
                                 void (*visit)(const KinDevice *, void *),
                                 void *userData) {
  for (const MachineDevice &found : findDevices(
           unwrap(context), getTree(context), explain, unwrap(driver))) {
    KinDevice device = {wrap(found.family),
                        found.ordinal,
                        wrap(found.hardware),
                        wrap(StringRef(found.name)),
                        found.memoryBytes,
                        found.maxGroupItems,
                        found.maxGroupBytes,
                        found.has(Capability::F16),
                        found.has(Capability::F64),
                        found.has(Capability::Atomics64),
                        found.isCPU};
    visit(&device, userData);
  }
}

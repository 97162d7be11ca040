//===- Dialect.cpp - The dialect, its types and attributes ----------------===//

#include "kin-c/Dialect.h"

#include "CAPI/EnoughStack.h"
#include "CAPI/Wrap.h"
#include "Support/Errors.h"
#include "kin/Dialect/Library.h"
#include "kin/Registration/Registration.h"
#include "kin/Source/Source.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::kin;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Kin, kin, KinDialect)

void kinRegisterAllDialects(MlirDialectRegistry registry) {
  registerAllDialects(*unwrap(registry));
  registerAllExtensions(*unwrap(registry));
  registerKin(*unwrap(registry));
}

MlirContext kinContextCreate(bool threadingEnabled) {
  DialectRegistry registry;
  kinRegisterAllDialects(wrap(&registry));
  MlirContext context =
      mlirContextCreateWithRegistry(wrap(&registry), threadingEnabled);
  unwrap(context)->loadDialect<KinDialect>();
  return context;
}

MlirModule kinModuleCreateParse(MlirContext context, MlirStringRef contents,
                                MlirStringRef name) {
  llvm::SourceMgr sources;
  OwningOpRef<ModuleOp> module;
  runWithEnoughStack([&] {
    module = parseModule(
        llvm::MemoryBuffer::getMemBufferCopy(unwrap(contents), unwrap(name)),
        sources, unwrap(context));
  });
  return wrap(module.release());
}

/// Making a type or an attribute of a dialect that is not loaded is fatal.
static MLIRContext *withKin(MlirContext context) {
  unwrap(context)->loadDialect<KinDialect>();
  return unwrap(context);
}

static StringAttr getString(MlirContext context, MlirStringRef text) {
  return StringAttr::get(unwrap(context), unwrap(text));
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

bool kinTypeIsAVar(MlirType type) { return isa<VarType>(unwrap(type)); }

MlirType kinVarTypeGet(MlirContext context, MlirStringRef variable) {
  return wrap(VarType::get(withKin(context), getString(context, variable)));
}

MlirStringRef kinVarTypeGetVariable(MlirType type) {
  return wrap(cast<VarType>(unwrap(type)).getVariable().getValue());
}

bool kinTypeIsAReal(MlirType type) { return isa<RealType>(unwrap(type)); }

MlirType kinRealTypeGet(MlirContext context, MlirStringRef variable) {
  return wrap(RealType::get(withKin(context), getString(context, variable)));
}

MlirStringRef kinRealTypeGetVariable(MlirType type) {
  return wrap(cast<RealType>(unwrap(type)).getVariable().getValue());
}

bool kinTypeIsAItem(MlirType type) { return isa<ItemType>(unwrap(type)); }

MlirType kinItemTypeGetChecked(MlirLocation location, unsigned rank,
                               bool isGrouped) {
  return wrap(ItemType::getChecked([&] { return emitError(unwrap(location)); },
                                   withKin(mlirLocationGetContext(location)),
                                   rank, isGrouped));
}

unsigned kinItemTypeGetRank(MlirType type) {
  return cast<ItemType>(unwrap(type)).getRank();
}

bool kinItemTypeIsGrouped(MlirType type) {
  return cast<ItemType>(unwrap(type)).getGrouped();
}

bool kinTypeIsADescriptor(MlirType type) {
  return isa<DescriptorType>(unwrap(type));
}

MlirType kinDescriptorTypeGetChecked(MlirLocation location,
                                     MlirStringRef library,
                                     MlirAttribute fields) {
  auto dictionary = dyn_cast_if_present<DictionaryAttr>(unwrap(fields));
  if (dictionary)
    return wrap(reportError(unwrap(location),
                            getDescriptor(unwrap(library), dictionary))
                    .value_or(nullptr));
  emitError(unwrap(location), "a descriptor's fields must be a dictionary");
  return {};
}

MlirStringRef kinDescriptorTypeGetLibrary(MlirType type) {
  return wrap(cast<DescriptorType>(unwrap(type)).getLibrary().getValue());
}

MlirAttribute kinDescriptorTypeGetFields(MlirType type) {
  return wrap(cast<DescriptorType>(unwrap(type)).getFields());
}

MlirAttribute kinDescriptorTypeQuery(MlirType type, MlirStringRef key,
                                     MlirStringRef hardware) {
  auto descriptor = cast<DescriptorType>(unwrap(type));
  MLIRContext *context = descriptor.getContext();
  KinHardware node = {};
  if (hardware.length > 0) {
    node = kinContextLookupHardware(wrap(context), hardware);
    if (kinHardwareIsNull(node))
      return {};
  }
  return wrap(
      reportError(UnknownLoc::get(context),
                  queryDescriptor(descriptor, unwrap(key), unwrap(node)))
          .value_or(nullptr));
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

bool kinAttributeIsAHardware(MlirAttribute attr) {
  return isa<HardwareAttr>(unwrap(attr));
}

MlirAttribute kinHardwareAttrGet(MlirContext context, MlirStringRef name) {
  return wrap(HardwareAttr::get(withKin(context), unwrap(name)));
}

MlirStringRef kinHardwareAttrGetName(MlirAttribute attr) {
  return wrap(cast<HardwareAttr>(unwrap(attr)).getName());
}

bool kinAttributeIsADevice(MlirAttribute attr) {
  return isa<DeviceAttr>(unwrap(attr));
}

MlirAttribute kinDeviceAttrGet(MlirContext context, MlirStringRef hardware,
                               uint16_t ordinal) {
  auto node = HardwareAttr::get(withKin(context), unwrap(hardware));
  return wrap(DeviceAttr::get(unwrap(context), node, ordinal));
}

MlirStringRef kinDeviceAttrGetHardware(MlirAttribute attr) {
  return wrap(cast<DeviceAttr>(unwrap(attr)).getHardware().getName());
}

uint16_t kinDeviceAttrGetOrdinal(MlirAttribute attr) {
  return cast<DeviceAttr>(unwrap(attr)).getOrdinal();
}

bool kinAttributeIsAOpName(MlirAttribute attr) {
  return isa<OpNameAttr>(unwrap(attr));
}

MlirAttribute kinOpNameAttrGet(MlirContext context, MlirStringRef name) {
  // As parsing the name does, since a pass could not.
  unwrap(context)->getOrLoadDialect(unwrap(name).split('.').first);
  return wrap(OpNameAttr::get(withKin(context), unwrap(name)));
}

MlirStringRef kinOpNameAttrGetName(MlirAttribute attr) {
  return wrap(cast<OpNameAttr>(unwrap(attr)).getName());
}

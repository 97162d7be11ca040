//===- Dialect.h - The dialect, its types and attributes ----------*- C -*-===//
//
// As in mlir-c, a string that a function returns belongs to the context, and
// one that it is given is copied. A function that can fail emits a diagnostic,
// and returns a null handle or a failure.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_C_DIALECT_H
#define KIN_C_DIALECT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The dialect alone, with no back end or library.
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Kin, kin);

/// Adds the dialect with its back ends, libraries and targets, and all of
/// upstream's dialects.
MLIR_CAPI_EXPORTED void kinRegisterAllDialects(MlirDialectRegistry registry);

/// A context that has all of those, with Kin loaded. `mlirContextDestroy`
/// releases it. Separate contexts can be used on separate threads at once.
MLIR_CAPI_EXPORTED MlirContext kinContextCreate(bool threadingEnabled);

/// Parses and verifies text or bytecode, with the limits that Kin's tools have.
/// `name` is the file's in locations, and `kin.link` paths start beside it. The
/// caller owns the module.
MLIR_CAPI_EXPORTED MlirModule kinModuleCreateParse(MlirContext context,
                                                   MlirStringRef contents,
                                                   MlirStringRef name);

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

MLIR_CAPI_EXPORTED bool kinTypeIsAVar(MlirType type);
MLIR_CAPI_EXPORTED MlirType kinVarTypeGet(MlirContext context,
                                          MlirStringRef variable);
MLIR_CAPI_EXPORTED MlirStringRef kinVarTypeGetVariable(MlirType type);

MLIR_CAPI_EXPORTED bool kinTypeIsAReal(MlirType type);
MLIR_CAPI_EXPORTED MlirType kinRealTypeGet(MlirContext context,
                                           MlirStringRef variable);
MLIR_CAPI_EXPORTED MlirStringRef kinRealTypeGetVariable(MlirType type);

/// `!kin.nd_item` if it is grouped, and else `!kin.item`.
MLIR_CAPI_EXPORTED bool kinTypeIsAItem(MlirType type);
MLIR_CAPI_EXPORTED MlirType kinItemTypeGetChecked(MlirLocation location,
                                                  unsigned rank,
                                                  bool isGrouped);
MLIR_CAPI_EXPORTED unsigned kinItemTypeGetRank(MlirType type);
MLIR_CAPI_EXPORTED bool kinItemTypeIsGrouped(MlirType type);

MLIR_CAPI_EXPORTED bool kinTypeIsADescriptor(MlirType type);
/// `fields` is a dictionary, which the library checks and normalizes.
MLIR_CAPI_EXPORTED MlirType kinDescriptorTypeGetChecked(MlirLocation location,
                                                        MlirStringRef library,
                                                        MlirAttribute fields);
MLIR_CAPI_EXPORTED MlirStringRef kinDescriptorTypeGetLibrary(MlirType type);
MLIR_CAPI_EXPORTED MlirAttribute kinDescriptorTypeGetFields(MlirType type);
/// A field or a property: an integer, a dense array of `i64`, a string or a
/// type. With empty `hardware`, a size is large enough for every provider.
MLIR_CAPI_EXPORTED MlirAttribute kinDescriptorTypeQuery(MlirType type,
                                                        MlirStringRef key,
                                                        MlirStringRef hardware);

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

MLIR_CAPI_EXPORTED bool kinAttributeIsAHardware(MlirAttribute attr);
MLIR_CAPI_EXPORTED MlirAttribute kinHardwareAttrGet(MlirContext context,
                                                    MlirStringRef name);
MLIR_CAPI_EXPORTED MlirStringRef kinHardwareAttrGetName(MlirAttribute attr);

MLIR_CAPI_EXPORTED bool kinAttributeIsADevice(MlirAttribute attr);
MLIR_CAPI_EXPORTED MlirAttribute kinDeviceAttrGet(MlirContext context,
                                                  MlirStringRef hardware,
                                                  uint16_t ordinal);
MLIR_CAPI_EXPORTED MlirStringRef kinDeviceAttrGetHardware(MlirAttribute attr);
MLIR_CAPI_EXPORTED uint16_t kinDeviceAttrGetOrdinal(MlirAttribute attr);

/// An op as a callee. A function as a callee is a flat symbol reference.
MLIR_CAPI_EXPORTED bool kinAttributeIsAOpName(MlirAttribute attr);
MLIR_CAPI_EXPORTED MlirAttribute kinOpNameAttrGet(MlirContext context,
                                                  MlirStringRef name);
MLIR_CAPI_EXPORTED MlirStringRef kinOpNameAttrGetName(MlirAttribute attr);

#ifdef __cplusplus
}
#endif

#endif // KIN_C_DIALECT_H

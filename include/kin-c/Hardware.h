//===- Hardware.h - The tree of hardware, and devices -------------*- C -*-===//

#ifndef KIN_C_HARDWARE_H
#define KIN_C_HARDWARE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A node. One of a context's lives as long as the context.
typedef struct KinHardware {
  const void *ptr;
} KinHardware;

/// The values never change.
typedef enum KinCapability {
  KinCapabilityF16 = 0,
  KinCapabilityF64 = 1,
  KinCapabilityAtomics64 = 2,
  KinCapabilityFusedMultiplyAdd = 3,
  KinCapabilityOwnMemory = 4
} KinCapability;

typedef struct KinCapabilitySetting {
  KinCapability capability;
  bool isPresent;
} KinCapabilitySetting;

/// Adds a node for every module of `context`. It inherits the back end and the
/// chip that are left empty, and the capabilities that are not listed. No pass
/// may be running.
MLIR_CAPI_EXPORTED KinHardware kinContextAddHardware(
    MlirContext context, MlirStringRef name, MlirStringRef parent,
    MlirStringRef backend, MlirStringRef chip, intptr_t numSettings,
    const KinCapabilitySetting *settings);

/// Likewise, for hardware whose memory is managed by the shared library
/// `driver`; see kin-c/Driver.h. An empty name inherits the parent's.
MLIR_CAPI_EXPORTED KinHardware kinContextAddHardwareWithDriver(
    MlirContext context, MlirStringRef name, MlirStringRef parent,
    MlirStringRef backend, MlirStringRef chip, MlirStringRef driver,
    intptr_t numSettings, const KinCapabilitySetting *settings);

/// Understands `native`. An unknown name is an error that suggests another.
MLIR_CAPI_EXPORTED KinHardware kinContextLookupHardware(MlirContext context,
                                                        MlirStringRef name);

/// Visits each node of `context` after its parent.
MLIR_CAPI_EXPORTED void kinContextWalkHardware(MlirContext context,
                                               void (*visit)(KinHardware node,
                                                             void *userData),
                                               void *userData);

static inline bool kinHardwareIsNull(KinHardware node) { return !node.ptr; }

MLIR_CAPI_EXPORTED MlirStringRef kinHardwareGetName(KinHardware node);
/// Null for `generic`.
MLIR_CAPI_EXPORTED KinHardware kinHardwareGetParent(KinHardware node);
/// Empty if code cannot be lowered for the node.
MLIR_CAPI_EXPORTED MlirStringRef kinHardwareGetBackend(KinHardware node);
MLIR_CAPI_EXPORTED MlirStringRef kinHardwareGetChip(KinHardware node);
/// Such as "opencl". Empty if the node's arrays are in the host's memory.
MLIR_CAPI_EXPORTED MlirStringRef kinHardwareGetDriver(MlirContext context,
                                                      KinHardware node);
MLIR_CAPI_EXPORTED bool kinHardwareHas(KinHardware node,
                                       KinCapability capability);
/// Whether `node` is `ancestor` or lies beneath it.
MLIR_CAPI_EXPORTED bool kinHardwareIsWithin(KinHardware node,
                                            KinHardware ancestor);
/// Whether this machine can run an entry on the node.
MLIR_CAPI_EXPORTED bool kinHardwareCanRunEntry(KinHardware node);

/// A device of this machine. Later releases may add fields at the end.
typedef struct KinDevice {
  /// With `ordinal`, what `#kin.device` calls it.
  KinHardware family;
  int64_t ordinal;
  /// The deepest node that it runs; null if none fits it.
  KinHardware hardware;
  MlirStringRef name;
  int64_t memoryBytes;
  int64_t maxGroupItems;
  int64_t maxGroupBytes;
  bool hasF16;
  bool hasF64;
  bool hasAtomics64;
  /// Whether it is the host's own processor, as PoCL's is.
  bool isCPU;
} KinDevice;

/// Loads each driver, and visits its devices. `device` is valid during the
/// visit. With `explain`, a remark says why a driver found none.
MLIR_CAPI_EXPORTED void
kinContextWalkDevices(MlirContext context, bool explain,
                      void (*visit)(const KinDevice *device, void *userData),
                      void *userData);

/// The same for one driver, as `kinHardwareGetDriver` names it. It loads no
/// other, unless `driver` is empty.
MLIR_CAPI_EXPORTED void kinContextWalkDriverDevices(
    MlirContext context, MlirStringRef driver, bool explain,
    void (*visit)(const KinDevice *device, void *userData), void *userData);

/// Has every context look for the CUDA toolkit in `folder` too, such as
/// `nvidia/cu13` among a Python's packages.
MLIR_CAPI_EXPORTED void kinAddCUDAHome(MlirStringRef folder);

#ifdef __cplusplus
}
#endif

#endif // KIN_C_HARDWARE_H

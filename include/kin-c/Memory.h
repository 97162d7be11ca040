//===- Memory.h - The memory of devices ---------------------------*- C -*-===//

#ifndef KIN_C_MEMORY_H
#define KIN_C_MEMORY_H

#include "kin-c/Error.h"
#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

// Any thread may call these. Each returns a `kin_code`, and fills `error`,
// which may be null, if it fails.

/// A device's memory.
typedef struct KinPlace {
  /// As `kinHardwareGetDriver` gives it, and null-terminated. Null for the
  /// host's memory.
  const char *driver;
  int64_t ordinal;
} KinPlace;

/// `place` must have a driver. Only compiled code can follow `*address`.
MLIR_CAPI_EXPORTED int kinDeviceAllocate(KinPlace place, int64_t bytes,
                                         void **address, kin_error *error);
MLIR_CAPI_EXPORTED int kinDeviceFree(KinPlace place, void *address,
                                     kin_error *error);

typedef struct KinView {
  KinPlace place;
  /// The address of element (0, ..., 0).
  void *first;
  /// In elements.
  const int64_t *strides;
} KinView;

/// Copies the elements of one view to another, and waits for that. At least one
/// must be on a device.
MLIR_CAPI_EXPORTED int kinDeviceCopy(KinView to, KinView from, int64_t rank,
                                     const int64_t *sizes, int64_t elementBytes,
                                     kin_error *error);

#ifdef __cplusplus
}
#endif

#endif // KIN_C_MEMORY_H

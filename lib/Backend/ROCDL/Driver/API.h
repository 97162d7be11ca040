//===- API.h - Loads AMD's HIP runtime ----------------------------*- C -*-===//
//
// These declarations stand in for hip_runtime_api.h, so that Kin builds with no
// ROCm. A test checks each against the real one. Attributes of a device are
// avoided, since their numbers have changed between versions.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_ROCDL_DRIVER_API_H
#define KIN_BACKEND_ROCDL_DRIVER_API_H

#include "Runtime/Devices/Stream.h"

/// ROCm 5's `hipDeviceProp_t`. ROCm 6 gave its new layout a new symbol, and
/// kept this one for `hipGetDeviceProperties`.
typedef struct kinrt_hip_properties {
  char name[256];
  size_t memory_bytes;
  size_t max_group_bytes;
  int32_t unused_a[2];
  int32_t max_group_items;
  int32_t max_group_size[3];
  int32_t unused_b[25];
  /// Such as "gfx90a:sramecc+:xnack-".
  char architecture[256];
  /// More than the rest takes.
  uint64_t unused_c[64];
} kinrt_hip_properties;

/// Each that returns an `int` returns a `hipError_t`.
typedef struct kinrt_hip_api {
  kinrt_stream_api stream;

  const char *(*get_error_name)(int status);
  int (*get_properties)(kinrt_hip_properties *properties, int device);
  int (*get_current_device)(int *device);
  int (*set_current_device)(int device);
  int (*load_module)(void **module, const void *image);
} kinrt_hip_api;

/// Set by the first `kinrt_hip_load` that succeeds, and only read after it.
extern kinrt_hip_api kinrt_hip;

/// `kin_driver.load`.
bool kinrt_hip_load(int32_t *count, kin_error *error);

#endif // KIN_BACKEND_ROCDL_DRIVER_API_H

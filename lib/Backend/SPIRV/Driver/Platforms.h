//===- Platforms.h - Loads OpenCL and its implementations ---------*- C -*-===//

#ifndef KIN_BACKEND_SPIRV_DRIVER_PLATFORMS_H
#define KIN_BACKEND_SPIRV_DRIVER_PLATFORMS_H

#include "OpenCL.h"
#include "Runtime/Devices/Driver.h"

/// Set by the first `kinrt_cl_load` that succeeds, and only read after it.
extern kinrt_cl_functions kinrt_cl;

enum { KINRT_CL_MAX_PLATFORMS = 32 };

typedef struct kinrt_cl_platforms {
  cl_handle handles[KINRT_CL_MAX_PLATFORMS];
  uint32_t count;
} kinrt_cl_platforms;

/// Loads the ICD loader, and lists the platforms. Finding none is a failure.
bool kinrt_cl_load(kinrt_cl_platforms *platforms, kin_error *error);

/// The most bytes that the private arrays of a group may take on `platform`,
/// if it would crash on more.
int64_t kinrt_cl_max_private_bytes(cl_handle platform);

/// Guards against the ways in which `platform` would build wrong kernels and
/// not say so. Fails if there is no remedy.
bool kinrt_cl_prepare_to_build(cl_handle platform, kin_error *error);

typedef struct kinrt_cl_name {
  char text[48];
} kinrt_cl_name;

/// Such as "CL_OUT_OF_RESOURCES".
kinrt_cl_name kinrt_cl_status_name(int32_t status);

/// Whether `status`, which `function` returned, is success. Fails if not.
bool kinrt_cl_check(int32_t status, const char *function, kin_error *error);

/// Calls a function that returns a status, and checks it.
#define KINRT_CL_CALL(error, function, ...)                                    \
  kinrt_cl_check(kinrt_cl.function(__VA_ARGS__), #function, error)

/// Ends the message of each failure to find a device.
#define KINRT_CL_REMEDY                                                        \
  "install an OpenCL implementation that takes SPIR-V, such as PoCL 7 or "     \
  "Intel's CPU runtime ('tools/dev opencl' does so, as does the Python "       \
  "package's extra 'opencl')"

#endif // KIN_BACKEND_SPIRV_DRIVER_PLATFORMS_H

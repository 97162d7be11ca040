//===- API.h - Loads NVIDIA's driver ------------------------------*- C -*-===//
//
// These declarations stand in for cuda.h, so that Kin builds with no toolkit. A
// test checks each against the real one.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_NVVM_DRIVER_API_H
#define KIN_BACKEND_NVVM_DRIVER_API_H

#include "Runtime/Devices/Stream.h"

/// `CUdevice_attribute`
enum {
  KINRT_CUDA_MAX_THREADS_PER_BLOCK = 1,
  /// Those of y and z follow it.
  KINRT_CUDA_MAX_BLOCK_DIM_X = 2,
  KINRT_CUDA_COMPUTE_CAPABILITY_MAJOR = 75,
  KINRT_CUDA_COMPUTE_CAPABILITY_MINOR = 76,
  KINRT_CUDA_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
  KINRT_CUDA_MEMORY_POOLS_SUPPORTED = 115
};

/// `CUfunction_attribute`
enum { KINRT_CUDA_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8 };

/// `CUresult`
enum { KINRT_CUDA_UNSUPPORTED_PTX_VERSION = 222 };

/// `CUjit_option`
enum {
  KINRT_CUDA_JIT_ERROR_LOG_BUFFER = 5,
  KINRT_CUDA_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6
};

/// Each returns a `CUresult`.
typedef struct kinrt_cuda_api {
  kinrt_stream_api stream;

  int (*get_version)(int *version);
  int (*get_error_name)(int status, const char **name);
  int (*get_error_string)(int status, const char **text);

  int (*get_device)(int *device, int ordinal);
  int (*get_device_name)(char *name, int size, int device);
  int (*get_device_memory)(size_t *bytes, int device);
  int (*get_device_attribute)(int *value, int attribute, int device);

  int (*retain_context)(void **context, int device);
  int (*release_context)(int device);
  int (*push_context)(void *context);
  int (*pop_context)(void **context);

  int (*load_module)(void **module, const void *image, unsigned num_options,
                     int *options, void **values);
  int (*set_function_attribute)(void *function, int attribute, int value);

  int (*create_link)(unsigned num_options, int *options, void **values,
                     void **link);
  int (*add_to_link)(void *link, int kind, void *data, size_t size,
                     const char *name, unsigned num_options, int *options,
                     void **values);
  int (*complete_link)(void *link, void **cubin, size_t *size);
  int (*destroy_link)(void *link);
} kinrt_cuda_api;

/// Set by the first `kinrt_cuda_load` that succeeds, and only read after it.
extern kinrt_cuda_api kinrt_cuda;

/// `kin_driver.load`.
bool kinrt_cuda_load(int32_t *count, kin_error *error);

#endif // KIN_BACKEND_NVVM_DRIVER_API_H

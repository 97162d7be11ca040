//===- Stream.h - A driver over a stream API ----------------------*- C -*-===//
//
// CUDA's driver API and HIP have the same calls for memory, copies, kernels and
// launches. These functions are those of `kin_driver` for either, given a
// table of the calls. A vendor's driver adds devices, modules and the text of
// errors.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_DEVICES_STREAM_H
#define KIN_RUNTIME_DEVICES_STREAM_H

#include "Runtime/Devices/Driver.h"

/// Both vendors number these statuses alike.
enum {
  KINRT_STREAM_SUCCESS = 0,
  KINRT_STREAM_OUT_OF_MEMORY = 2,
  KINRT_STREAM_NO_DEVICE = 100
};

/// `CUmemPoolProps`, or `hipMemPoolProps`.
typedef struct kinrt_pool_properties {
  int32_t allocation_type;
  int32_t handle_types;
  int32_t location_type;
  int32_t device;
  uint64_t reserved[9];
} kinrt_pool_properties;

typedef struct kinrt_stream kinrt_stream;

/// The vendor's functions, each of which returns a status.
typedef struct kinrt_stream_api {
  int (*init)(unsigned flags);
  int (*count_devices)(int *count);
  int (*get_function)(void **function, void *module, const char *name);
  int (*get_function_attribute)(int *value, int attribute, void *function);

  int (*create_stream)(void **stream, unsigned flags);
  int (*destroy_stream)(void *stream);
  int (*synchronize)(void *stream);

  int (*create_pool)(void **pool, const kinrt_pool_properties *properties);
  int (*set_pool_attribute)(void *pool, int attribute, void *value);
  int (*trim_pool)(void *pool, size_t bytes_to_keep);
  int (*allocate_async)(void **address, size_t bytes, void *pool, void *stream);
  int (*free_async)(void *address, void *stream);
  int (*allocate)(void **address, size_t bytes);
  int (*free)(void *address);
  int (*allocate_pinned)(void **address, size_t bytes, unsigned flags);

  /// The asynchronous copies, by `kin_direction`.
  int (*copy[3])(void *to, const void *from, size_t bytes, void *stream);
  int (*launch)(void *function, unsigned groups_x, unsigned groups_y,
                unsigned groups_z, unsigned size_x, unsigned size_y,
                unsigned size_z, unsigned group_bytes, void *stream,
                void **parameters, void **extra);

  // The vendor's driver writes the rest itself.

  /// Makes the device current on this thread. `leave` is called, with what it
  /// left in `saved`, only if it succeeds.
  int (*enter)(const kinrt_stream *stream, intptr_t *saved);
  void (*leave)(intptr_t saved);
  /// Readies a kernel that takes `static_bytes` of group memory. May be null.
  int (*prepare)(const kinrt_stream *stream, void *function, int static_bytes);
  /// Says that `action`, such as "launch @f", failed, and returns false.
  bool (*fail)(kin_error *error, int status, const char *action);
} kinrt_stream_api;

/// The context of a `kin_driver`. One thread at a time uses it.
struct kinrt_stream {
  const kinrt_stream_api *api;
  int32_t device;
  /// What `enter` needs besides `device`.
  void *context;

  void *stream;
  /// Null if the device has no stream-ordered allocation.
  void *pool;
  /// Pinned memory for queued copies, of which the first `staged` bytes may
  /// still be read. Null if there is none.
  char *staging;
  size_t staged;
};

/// Declares `status`, and sets it to `work` while the device is current.
#define KINRT_WITH_DEVICE(stream, work)                                        \
  intptr_t saved = 0;                                                          \
  int status = (stream)->api->enter(stream, &saved);                           \
  if (status == KINRT_STREAM_SUCCESS) {                                        \
    status = (work);                                                           \
    (stream)->api->leave(saved);                                               \
  }

/// Whether `status` is success. If not, `error` says that the action failed,
/// which is formatted as by `printf`.
__attribute__((format(printf, 4, 5))) bool
kinrt_stream_check(const kinrt_stream_api *api, int status, kin_error *error,
                   const char *action, ...);

/// Starts the vendor's API and counts its devices. Returns a status.
int kinrt_stream_start(const kinrt_stream_api *api, int32_t *count);

/// Makes a context from the first three fields of `given`. Its pool keeps up to
/// a quarter of `memory_bytes` after they are freed.
bool kinrt_stream_open(kinrt_stream given, bool has_pools, int64_t memory_bytes,
                       void **context, kin_error *error);

/// `kin_driver.find`, for the kernel `name`, which is `symbol` in `module`.
bool kinrt_stream_find(const kinrt_stream *stream, void *module,
                       const char *name, const char *symbol, void **function,
                       kin_kernel_limits *limits, kin_error *error);

bool kinrt_stream_allocate(void *context, int64_t bytes, void **address,
                           kin_error *error);
bool kinrt_stream_release(void *context, void *address, kin_error *error);
bool kinrt_stream_copy(void *context, kin_direction direction, void *to,
                       const void *from, int64_t bytes, kin_error *error);
bool kinrt_stream_launch(void *context, void *function,
                         const kin_kernel *kernel, const kin_grid *grid,
                         const uint64_t *arguments, kin_error *error);
bool kinrt_stream_wait(void *context, kin_error *error);

#endif // KIN_RUNTIME_DEVICES_STREAM_H

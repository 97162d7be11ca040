//===- Stream.c - A driver over a stream API ------------------------------===//

#include "Stream.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// A copy to the device of up to `MAX_STAGED_BYTES` goes through pinned memory,
/// so that the host need not wait for the work before it. Neither vendor
/// promises to be done with the caller's memory any other way.
enum { STAGING_BYTES = 4 << 20, MAX_STAGED_BYTES = 1 << 20 };

enum { PINNED_ALLOCATION = 1, DEVICE_LOCATION = 1, RELEASE_THRESHOLD = 4 };

/// `CUfunction_attribute` and `hipFunction_attribute` agree on these.
enum { MAX_THREADS_PER_BLOCK = 0, SHARED_SIZE_BYTES = 1 };

bool kinrt_stream_check(const kinrt_stream_api *api, int status,
                        kin_error *error, const char *action, ...) {
  if (status == KINRT_STREAM_SUCCESS)
    return true;
  char text[320];
  va_list arguments;
  va_start(arguments, action);
  (void)vsnprintf(text, sizeof text, action, arguments);
  va_end(arguments);
  return api->fail(error, status, text);
}

int kinrt_stream_start(const kinrt_stream_api *api, int32_t *count) {
  int status = api->init(0);
  if (status == KINRT_STREAM_SUCCESS)
    status = api->count_devices(count);
  return status == KINRT_STREAM_SUCCESS && *count == 0 ? KINRT_STREAM_NO_DEVICE
                                                       : status;
}

static int create(kinrt_stream *stream, bool has_pools, int64_t memory_bytes) {
  const kinrt_stream_api *api = stream->api;
  // With no flag, it waits for what the caller has put on the default stream.
  int status = api->create_stream(&stream->stream, 0);
  if (status != KINRT_STREAM_SUCCESS)
    return status;
  // The pool is Kin's own, so its threshold changes nothing for others.
  if (has_pools) {
    kinrt_pool_properties properties = {.allocation_type = PINNED_ALLOCATION,
                                        .location_type = DEVICE_LOCATION,
                                        .device = stream->device};
    uint64_t kept = (uint64_t)memory_bytes / 4;
    status = api->create_pool(&stream->pool, &properties);
    if (status == KINRT_STREAM_SUCCESS)
      status = api->set_pool_attribute(stream->pool, RELEASE_THRESHOLD, &kept);
    if (status != KINRT_STREAM_SUCCESS) {
      api->destroy_stream(stream->stream);
      return status;
    }
  }
  // Without it, copies only wait more.
  void *pinned = NULL;
  if (api->allocate_pinned(&pinned, STAGING_BYTES, 0) == KINRT_STREAM_SUCCESS)
    stream->staging = pinned;
  return KINRT_STREAM_SUCCESS;
}

bool kinrt_stream_open(kinrt_stream given, bool has_pools, int64_t memory_bytes,
                       void **context, kin_error *error) {
  kinrt_stream *stream = malloc(sizeof *stream);
  if (!stream)
    return kinrt_out_of_memory(error);
  *stream = given;
  KINRT_WITH_DEVICE(stream, create(stream, has_pools, memory_bytes))
  if (status == KINRT_STREAM_SUCCESS)
    *context = stream;
  else
    free(stream);
  return kinrt_stream_check(given.api, status, error, "open the device");
}

static int synchronize(kinrt_stream *stream) {
  int status = stream->api->synchronize(stream->stream);
  if (status == KINRT_STREAM_SUCCESS)
    stream->staged = 0;
  return status;
}

bool kinrt_stream_wait(void *context, kin_error *error) {
  kinrt_stream *stream = context;
  KINRT_WITH_DEVICE(stream, synchronize(stream))
  return kinrt_stream_check(stream->api, status, error,
                            "finish the device's work");
}

static int allocate(kinrt_stream *stream, size_t bytes, void **address) {
  const kinrt_stream_api *api = stream->api;
  if (!stream->pool)
    return api->allocate(address, bytes);
  int status =
      api->allocate_async(address, bytes, stream->pool, stream->stream);
  if (status != KINRT_STREAM_OUT_OF_MEMORY)
    return status;
  // There may be room once the queued frees are done.
  status = synchronize(stream);
  if (status == KINRT_STREAM_SUCCESS)
    status = api->trim_pool(stream->pool, 0);
  if (status != KINRT_STREAM_SUCCESS)
    return status;
  return api->allocate_async(address, bytes, stream->pool, stream->stream);
}

bool kinrt_stream_allocate(void *context, int64_t bytes, void **address,
                           kin_error *error) {
  kinrt_stream *stream = context;
  KINRT_WITH_DEVICE(stream, allocate(stream, (size_t)bytes, address))
  if (status == KINRT_STREAM_OUT_OF_MEMORY)
    return kin_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY,
                           "cannot allocate %" PRId64 " bytes: the device is "
                           "out of memory",
                           bytes);
  return kinrt_stream_check(stream->api, status, error,
                            "allocate on the device");
}

static int release(kinrt_stream *stream, void *address) {
  if (stream->pool)
    return stream->api->free_async(address, stream->stream);
  int status = synchronize(stream);
  return status == KINRT_STREAM_SUCCESS ? stream->api->free(address) : status;
}

bool kinrt_stream_release(void *context, void *address, kin_error *error) {
  kinrt_stream *stream = context;
  KINRT_WITH_DEVICE(stream, release(stream, address))
  return kinrt_stream_check(stream->api, status, error,
                            "free the device's memory");
}

static int copy(kinrt_stream *stream, kin_direction direction, void *to,
                const void *from, size_t bytes) {
  bool is_staged = direction == KIN_TO_DEVICE && stream->staging &&
                   bytes <= MAX_STAGED_BYTES;
  int status = KINRT_STREAM_SUCCESS;
  if (is_staged) {
    if (stream->staged + bytes > STAGING_BYTES)
      status = synchronize(stream);
    if (status != KINRT_STREAM_SUCCESS)
      return status;
    from = memcpy(stream->staging + stream->staged, from, bytes);
    stream->staged += (bytes + 255) & ~(size_t)255;
  }
  status = stream->api->copy[direction](to, from, bytes, stream->stream);
  if (status != KINRT_STREAM_SUCCESS || is_staged ||
      direction == KIN_WITHIN_DEVICE)
    return status;
  return synchronize(stream);
}

bool kinrt_stream_copy(void *context, kin_direction direction, void *to,
                       const void *from, int64_t bytes, kin_error *error) {
  static const char *const prepositions[] = {[KIN_TO_DEVICE] = "to",
                                             [KIN_TO_HOST] = "from",
                                             [KIN_WITHIN_DEVICE] = "within"};
  kinrt_stream *stream = context;
  KINRT_WITH_DEVICE(stream, copy(stream, direction, to, from, (size_t)bytes))
  return kinrt_stream_check(stream->api, status, error, "copy %s the device",
                            prepositions[direction]);
}

static int find(const kinrt_stream *stream, void *module, const char *symbol,
                void **function, kin_kernel_limits *limits) {
  const kinrt_stream_api *api = stream->api;
  int items = 0;
  int bytes = 0;
  int status = api->get_function(function, module, symbol);
  if (status == KINRT_STREAM_SUCCESS)
    status =
        api->get_function_attribute(&items, MAX_THREADS_PER_BLOCK, *function);
  if (status == KINRT_STREAM_SUCCESS)
    status = api->get_function_attribute(&bytes, SHARED_SIZE_BYTES, *function);
  if (status == KINRT_STREAM_SUCCESS && api->prepare)
    status = api->prepare(stream, *function, bytes);
  *limits = (kin_kernel_limits){items, bytes};
  return status;
}

bool kinrt_stream_find(const kinrt_stream *stream, void *module,
                       const char *name, const char *symbol, void **function,
                       kin_kernel_limits *limits, kin_error *error) {
  KINRT_WITH_DEVICE(stream, find(stream, module, symbol, function, limits))
  return kinrt_stream_check(stream->api, status, error, "load @%s", name);
}

bool kinrt_stream_launch(void *context, void *function,
                         const kin_kernel *kernel, const kin_grid *grid,
                         const uint64_t *arguments, kin_error *error) {
  const int64_t *groups = grid->groups;
  const int64_t *size = grid->group_size;
  for (int axis = 0; axis < 3; ++axis)
    if (groups[axis] > INT_MAX)
      return kin_driver_fail(error, KIN_ERROR_DEVICE,
                             "cannot launch @%s on %" PRId64 " groups along "
                             "%c; a device takes at most %d",
                             kernel->name, groups[axis], "xyz"[axis], INT_MAX);

  // The vendor reads as many bytes as each parameter has, and these hosts put
  // the low bytes first.
  void *few[64];
  size_t count = (size_t)kernel->num_parameters;
  void **parameters = count <= sizeof few / sizeof *few
                          ? few
                          : (void **)malloc(count * sizeof *parameters);
  if (!parameters)
    return kinrt_out_of_memory(error);
  for (size_t i = 0; i < count; ++i)
    parameters[i] = (void *)&arguments[i];

  kinrt_stream *stream = context;
  KINRT_WITH_DEVICE(
      stream, stream->api->launch(function, groups[0], groups[1], groups[2],
                                  size[0], size[1], size[2], grid->group_bytes,
                                  stream->stream, parameters, NULL))
  if (parameters != few)
    free((void *)parameters);
  return kinrt_stream_check(stream->api, status, error, "launch @%s",
                            kernel->name);
}

//===- HIP.c - The driver for AMD's GPUs ----------------------------------===//

#include "API.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool out_of_memory(kin_error *error) {
  return kinrt_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY, "out of memory");
}

static bool describe(int32_t ordinal, kin_device_info *info, kin_error *error) {
  kinrt_hip_properties card = {0};
  int status = kinrt_hip.get_properties(&card, ordinal);
  if (status != KINRT_STREAM_SUCCESS)
    return kinrt_hip.stream.fail(error, status, "describe the device");
  *info = (kin_device_info){.capabilities = KIN_DEVICE_F16 | KIN_DEVICE_F64 |
                                            KIN_DEVICE_ATOMICS64,
                            .memory_bytes = (int64_t)card.memory_bytes,
                            .max_group_items = card.max_group_items,
                            .max_group_bytes = (int64_t)card.max_group_bytes};
  for (int axis = 0; axis < 3; ++axis)
    info->max_group_size[axis] = card.max_group_size[axis];
  (void)snprintf(info->name, sizeof info->name, "%.*s",
                 (int)sizeof info->name - 1, card.name);
  // Kin's code runs whatever the settings after the colon are.
  (void)snprintf(info->chip, sizeof info->chip, "%.*s",
                 (int)strcspn(card.architecture, ":"), card.architecture);
  return true;
}

static bool open_device(int32_t ordinal, void **context, kin_error *error) {
  kinrt_stream *stream = malloc(sizeof *stream);
  if (!stream)
    return out_of_memory(error);
  *stream = (kinrt_stream){.api = &kinrt_hip.stream, .device = ordinal};
  // HIP's memory pools are marked as beta.
  if (!kinrt_stream_open(stream, /*has_pools=*/false, 0, error)) {
    free(stream);
    return false;
  }
  *context = stream;
  return true;
}

typedef struct loaded_program {
  void *module;
  /// HIP does not promise to be done with it after loading.
  uint64_t image[];
} loaded_program;

static bool build(void *context, const kin_program *program, void **built,
                  kin_error *error) {
  const kinrt_stream *stream = context;
  loaded_program *loaded = malloc(sizeof *loaded + program->size);
  if (!loaded)
    return out_of_memory(error);
  memcpy(loaded->image, program->image, program->size);
  intptr_t saved = 0;
  int status = stream->api->enter(stream, &saved);
  if (status == KINRT_STREAM_SUCCESS) {
    status = kinrt_hip.load_module(&loaded->module, loaded->image);
    stream->api->leave(saved);
  }
  if (status == KINRT_STREAM_SUCCESS) {
    *built = loaded;
    return true;
  }

  free(loaded);
  kin_device_info info = {0};
  describe(stream->device, &info, error);
  char action[320];
  (void)snprintf(action, sizeof action, "load code for %s on %s, which is %s",
                 program->hardware, info.name, info.chip);
  return stream->api->fail(error, status, action);
}

static int prepare(void *module, const char *name, void **function,
                   kinrt_kernel_limits *limits) {
  int items = 0;
  int bytes = 0;
  int status = kinrt_hip.get_function(function, module, name);
  if (status == KINRT_STREAM_SUCCESS)
    status = kinrt_hip.get_function_attribute(
        &items, KINRT_HIP_FUNC_MAX_THREADS_PER_BLOCK, *function);
  if (status == KINRT_STREAM_SUCCESS)
    status = kinrt_hip.get_function_attribute(
        &bytes, KINRT_HIP_FUNC_SHARED_SIZE_BYTES, *function);
  *limits = (kinrt_kernel_limits){items, bytes};
  return status;
}

static bool find(void *context, void *built, const char *name, void **function,
                 kinrt_kernel_limits *limits, kin_error *error) {
  const kinrt_stream *stream = context;
  const loaded_program *loaded = built;
  intptr_t saved = 0;
  int status = stream->api->enter(stream, &saved);
  if (status == KINRT_STREAM_SUCCESS) {
    status = prepare(loaded->module, name, function, limits);
    stream->api->leave(saved);
  }
  if (status == KINRT_STREAM_SUCCESS)
    return true;
  char action[256];
  (void)snprintf(action, sizeof action, "load @%s", name);
  return stream->api->fail(error, status, action);
}

const kinrt_driver kinrt_rocdl_driver = {
    .name = "hip",
    .load = kinrt_hip_load,
    .describe = describe,
    .open = open_device,
    .allocate = kinrt_stream_allocate,
    .release = kinrt_stream_release,
    .copy = kinrt_stream_copy,
    .build = build,
    .find = find,
    .launch = kinrt_stream_launch,
    .wait = kinrt_stream_wait,
};

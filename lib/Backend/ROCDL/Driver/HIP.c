//===- HIP.c - The driver for AMD's GPUs ----------------------------------===//

#include "API.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool describe(int32_t ordinal, kin_device_info *info, kin_error *error) {
  kinrt_hip_properties card = {0};
  int status = kinrt_hip.get_properties(&card, ordinal);
  if (status != KINRT_STREAM_SUCCESS)
    return kinrt_hip.stream.fail(error, status, "describe the device");
  *info = (kin_device_info){.capabilities = KIN_DEVICE_ALL_CAPABILITIES,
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
  kinrt_stream stream = {.api = &kinrt_hip.stream, .device = ordinal};
  // HIP's memory pools are marked as beta.
  return kinrt_stream_open(stream, /*has_pools=*/false, 0, context, error);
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
    return kinrt_out_of_memory(error);
  memcpy(loaded->image, program->image, program->size);
  KINRT_WITH_DEVICE(stream,
                    kinrt_hip.load_module(&loaded->module, loaded->image))
  if (status == KINRT_STREAM_SUCCESS) {
    *built = loaded;
    return true;
  }

  free(loaded);
  kin_device_info info = {0};
  describe(stream->device, &info, error);
  return kinrt_stream_check(stream->api, status, error,
                            "load code for %s on %s, which is %s",
                            program->hardware, info.name, info.chip);
}

static bool find(void *context, void *built, const char *name, void **function,
                 kin_kernel_limits *limits, kin_error *error) {
  const loaded_program *loaded = built;
  return kinrt_stream_find(context, loaded->module, name, name, function,
                           limits, error);
}

const kin_driver kinrt_rocdl_driver = {
    .version = KIN_DRIVER_VERSION,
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

//===- CUDA.c - The driver for NVIDIA's GPUs ------------------------------===//

#include "Image.h"
#include "API.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Makes a call unless an earlier one has left a failure in `status`.
#define TRY(call)                                                              \
  (status = status == KINRT_STREAM_SUCCESS ? kinrt_cuda.call : status)

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

static int query(int device, kin_device_info *info) {
  int status = KINRT_STREAM_SUCCESS;
  size_t memory = 0;
  int major = 0;
  int minor = 0;
  int items = 0;
  int bytes = 0;
  *info = (kin_device_info){.capabilities = KIN_DEVICE_F16 | KIN_DEVICE_F64 |
                                            KIN_DEVICE_ATOMICS64};
  TRY(get_device_name(info->name, sizeof info->name - 1, device));
  TRY(get_device_memory(&memory, device));
  TRY(get_device_attribute(&major, KINRT_CUDA_COMPUTE_CAPABILITY_MAJOR,
                           device));
  TRY(get_device_attribute(&minor, KINRT_CUDA_COMPUTE_CAPABILITY_MINOR,
                           device));
  TRY(get_device_attribute(&items, KINRT_CUDA_MAX_THREADS_PER_BLOCK, device));
  TRY(get_device_attribute(&bytes, KINRT_CUDA_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                           device));
  for (int axis = 0; axis < 3; ++axis) {
    int size = 0;
    TRY(get_device_attribute(&size, KINRT_CUDA_MAX_BLOCK_DIM_X + axis, device));
    info->max_group_size[axis] = size;
  }
  (void)snprintf(info->chip, sizeof info->chip, "sm_%d%d", major, minor);
  info->memory_bytes = (int64_t)memory;
  info->max_group_items = items;
  info->max_group_bytes = bytes;
  return status;
}

static bool describe(int32_t ordinal, kin_device_info *info, kin_error *error) {
  int device = 0;
  int status = kinrt_cuda.get_device(&device, ordinal);
  if (status == KINRT_STREAM_SUCCESS)
    status = query(device, info);
  return status == KINRT_STREAM_SUCCESS ||
         kinrt_cuda_fail(error, status, "describe the device", "");
}

/// The primary context is the one that CUDA's runtime uses, so other libraries
/// in the process can share arrays with Kin.
static bool open_device(int32_t ordinal, void **context, kin_error *error) {
  kinrt_stream *stream = calloc(1, sizeof *stream);
  if (!stream)
    return kinrt_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY, "out of memory");
  stream->api = &kinrt_cuda.stream;
  int status = KINRT_STREAM_SUCCESS;
  int has_pools = 0;
  size_t memory = 0;
  TRY(get_device(&stream->device, ordinal));
  TRY(get_device_memory(&memory, stream->device));
  TRY(get_device_attribute(&has_pools, KINRT_CUDA_MEMORY_POOLS_SUPPORTED,
                           stream->device));
  TRY(retain_context(&stream->context, stream->device));
  if (status != KINRT_STREAM_SUCCESS) {
    kinrt_cuda_fail(error, status, "open the device", "");
  } else if (kinrt_stream_open(stream, has_pools, (int64_t)memory, error)) {
    *context = stream;
    return true;
  } else {
    kinrt_cuda.release_context(stream->device);
  }
  free(stream);
  return false;
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

/// The options that ask for the log of the driver's compiler.
typedef struct jit_log {
  char text[KIN_MESSAGE_CAPACITY];
  int options[2];
  void *values[2];
} jit_log;

static void start_log(jit_log *log) {
  *log = (jit_log){.options = {KINRT_CUDA_JIT_ERROR_LOG_BUFFER,
                               KINRT_CUDA_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
                   .values = {log->text, (void *)(sizeof log->text - 1)}};
}

static int load_bundle(const kin_program *program, void **module,
                       jit_log *log) {
  void *link = NULL;
  int status = kinrt_cuda.create_link(2, log->options, log->values, &link);
  if (status != KINRT_STREAM_SUCCESS)
    return status;
  char *image = (char *)program->image;
  size_t offset = strlen(KINRT_CUDA_BUNDLE);
  while (offset < (size_t)program->size) {
    kinrt_cuda_part part;
    memcpy(&part, image + offset, sizeof part);
    offset += sizeof part;
    TRY(add_to_link(link, (int)part.kind, image + offset, part.size, "kin.link",
                    0, NULL, NULL));
    offset += (part.size + 7) & ~(size_t)7;
  }
  void *cubin = NULL;
  size_t size = 0;
  TRY(complete_link(link, &cubin, &size));
  // The link owns the cubin.
  TRY(load_module(module, cubin, 0, NULL, NULL));
  kinrt_cuda.destroy_link(link);
  return status;
}

static bool build(void *context, const kin_program *program, void **built,
                  kin_error *error) {
  const kinrt_stream *stream = context;
  jit_log log;
  start_log(&log);
  int status = kinrt_cuda.push_context(stream->context);
  if (status == KINRT_STREAM_SUCCESS) {
    if (strncmp(program->image, KINRT_CUDA_BUNDLE, strlen(KINRT_CUDA_BUNDLE)) !=
        0)
      TRY(load_module(built, program->image, 2, log.options, log.values));
    else
      status = load_bundle(program, built, &log);
    stream->api->leave(0);
  }
  if (status == KINRT_STREAM_SUCCESS)
    return true;

  kin_device_info info;
  int version = 0;
  query(stream->device, &info);
  kinrt_cuda.get_version(&version);
  char action[320];
  (void)snprintf(action, sizeof action,
                 "load code for %s on %s, which is %s with CUDA %d.%d",
                 program->hardware, info.name, info.chip, version / 1000,
                 version % 1000 / 10);
  return kinrt_cuda_fail(error, status, action, log.text);
}

static int prepare(const kinrt_stream *stream, void *module, const char *symbol,
                   void **function, kinrt_kernel_limits *limits) {
  int status = KINRT_STREAM_SUCCESS;
  int items = 0;
  int fixed = 0;
  int most = 0;
  TRY(get_function(function, module, symbol));
  TRY(get_function_attribute(&items, KINRT_CUDA_FUNC_MAX_THREADS_PER_BLOCK,
                             *function));
  TRY(get_function_attribute(&fixed, KINRT_CUDA_FUNC_SHARED_SIZE_BYTES,
                             *function));
  // A kernel gets more than 48 KiB only if it asks.
  TRY(get_device_attribute(&most, KINRT_CUDA_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                           stream->device));
  TRY(set_function_attribute(
      *function, KINRT_CUDA_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES, most - fixed));
  *limits = (kinrt_kernel_limits){items, fixed};
  return status;
}

static bool find(void *context, void *built, const char *name, void **function,
                 kinrt_kernel_limits *limits, kin_error *error) {
  const kinrt_stream *stream = context;
  size_t length = strlen(name);
  char *symbol = malloc((3 * length) + 1);
  if (!symbol)
    return kinrt_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY, "out of memory");
  kinrt_cuda_spell(name, length, symbol);
  int status = kinrt_cuda.push_context(stream->context);
  if (status == KINRT_STREAM_SUCCESS) {
    status = prepare(stream, built, symbol, function, limits);
    stream->api->leave(0);
  }
  free(symbol);
  if (status == KINRT_STREAM_SUCCESS)
    return true;
  char action[256];
  (void)snprintf(action, sizeof action, "load @%s", name);
  return kinrt_cuda_fail(error, status, action, "");
}

const kinrt_driver kinrt_nvvm_driver = {
    .name = "cuda",
    .load = kinrt_cuda_load,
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

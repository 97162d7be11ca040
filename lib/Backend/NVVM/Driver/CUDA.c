//===- CUDA.c - The driver for NVIDIA's GPUs ------------------------------===//

#include "API.h"
#include "Image.h"
#include "Runtime/Core/Call.h"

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
  *info = (kin_device_info){.capabilities = KIN_DEVICE_ALL_CAPABILITIES};
  TRY(get_version(&info->driver_version));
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
  return kinrt_stream_check(&kinrt_cuda.stream, status, error,
                            "describe the device");
}

/// The primary context is the one that CUDA's runtime uses, so other libraries
/// in the process can share arrays with Kin.
static bool open_device(int32_t ordinal, void **context, kin_error *error) {
  kinrt_stream stream = {.api = &kinrt_cuda.stream};
  int status = KINRT_STREAM_SUCCESS;
  int has_pools = 0;
  size_t memory = 0;
  TRY(get_device(&stream.device, ordinal));
  TRY(get_device_memory(&memory, stream.device));
  TRY(get_device_attribute(&has_pools, KINRT_CUDA_MEMORY_POOLS_SUPPORTED,
                           stream.device));
  TRY(retain_context(&stream.context, stream.device));
  if (!kinrt_stream_check(stream.api, status, error, "open the device"))
    return false;
  if (kinrt_stream_open(stream, has_pools, (int64_t)memory, context, error))
    return true;
  kinrt_cuda.release_context(stream.device);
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

/// Reads the part at `*offset`, and moves past it. Null after the last.
static char *next_part(const kin_program *program, size_t *offset,
                       kinrt_cuda_part *part) {
  if (*offset >= (size_t)program->size)
    return NULL;
  char *start = (char *)program->image + *offset;
  memcpy(part, start, sizeof *part);
  *offset += sizeof *part + ((part->size + 7) & ~(size_t)7);
  return start + sizeof *part;
}

static int load_image(const void *image, void **module, jit_log *log) {
  return kinrt_cuda.load_module(module, image, 2, log->options, log->values);
}

static int load_bundle(const kin_program *program, void **module,
                       jit_log *log) {
  void *link = NULL;
  int status = kinrt_cuda.create_link(2, log->options, log->values, &link);
  if (status != KINRT_STREAM_SUCCESS)
    return status;
  size_t offset = strlen(KINRT_CUDA_BUNDLE);
  kinrt_cuda_part part;
  for (char *bytes; (bytes = next_part(program, &offset, &part));)
    TRY(add_to_link(link, (int)part.kind, bytes, part.size, "kin.link", 0, NULL,
                    NULL));
  void *cubin = NULL;
  size_t size = 0;
  TRY(complete_link(link, &cubin, &size));
  // The link owns the cubin.
  if (status == KINRT_STREAM_SUCCESS)
    status = load_image(cubin, module, log);
  kinrt_cuda.destroy_link(link);
  return status;
}

/// If neither loads, the remedy is that for the PTX.
static int load_either(const kin_program *program, void **module,
                       jit_log *log) {
  size_t offset = strlen(KINRT_CUDA_EITHER);
  kinrt_cuda_part part;
  int status = load_image(next_part(program, &offset, &part), module, log);
  if (status == KINRT_CUDA_UNSUPPORTED_PTX_VERSION &&
      load_image(next_part(program, &offset, &part), module, log) ==
          KINRT_STREAM_SUCCESS)
    return KINRT_STREAM_SUCCESS;
  return status;
}

static int load(const kin_program *program, void **module, jit_log *log) {
  if (strncmp(program->image, KINRT_CUDA_BUNDLE, strlen(KINRT_CUDA_BUNDLE)) ==
      0)
    return load_bundle(program, module, log);
  if (strncmp(program->image, KINRT_CUDA_EITHER, strlen(KINRT_CUDA_EITHER)) ==
      0)
    return load_either(program, module, log);
  return load_image(program->image, module, log);
}

static bool build(void *context, const kin_program *program, void **built,
                  kin_error *error) {
  const kinrt_stream *stream = context;
  jit_log log = {.options = {KINRT_CUDA_JIT_ERROR_LOG_BUFFER,
                             KINRT_CUDA_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
                 .values = {log.text, (void *)(sizeof log.text - 1)}};
  KINRT_WITH_DEVICE(stream, load(program, built, &log))
  if (status == KINRT_STREAM_SUCCESS)
    return true;

  kin_device_info info;
  query(stream->device, &info);
  int version = info.driver_version;
  kinrt_stream_check(stream->api, status, error,
                     "load code for %s on %s, which is %s with CUDA %d.%d",
                     program->hardware, info.name, info.chip, version / 1000,
                     version % 1000 / 10);
  kinrt_append_text(error, *log.text ? "\n" : "");
  kinrt_append_text(error, log.text);
  return false;
}

static bool find(void *context, void *built, const char *name, void **function,
                 kin_kernel_limits *limits, kin_error *error) {
  size_t length = strlen(name);
  char *symbol = malloc((3 * length) + 1);
  if (!symbol)
    return kinrt_out_of_memory(error);
  kinrt_cuda_spell(name, length, symbol);
  bool is_found =
      kinrt_stream_find(context, built, name, symbol, function, limits, error);
  free(symbol);
  return is_found;
}

const kin_driver kinrt_nvvm_driver = {
    .version = KIN_DRIVER_VERSION,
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

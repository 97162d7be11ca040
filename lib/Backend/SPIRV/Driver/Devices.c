//===- Devices.c - The OpenCL devices that take SPIR-V --------------------===//

#include "Context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

/// Written by the `count_devices` that succeeds, and only read after it.
static struct {
  cl_handle platform;
  cl_handle device;
} devices[MAX_DEVICES];

/// Returns null if the device has no answer. The caller frees the text.
static char *query_text(cl_handle device, uint32_t name) {
  size_t size = 0;
  if (kinrt_cl.clGetDeviceInfo(device, name, 0, NULL, &size) != CL_SUCCESS)
    return NULL;
  char *text = calloc(size + 1, 1);
  if (text)
    kinrt_cl.clGetDeviceInfo(device, name, size, text, NULL);
  return text;
}

static bool mentions(cl_handle device, uint32_t name, const char *word) {
  char *text = query_text(device, name);
  bool found = text && strstr(text, word);
  free(text);
  return found;
}

static void get_name(cl_handle device, char *name, size_t size) {
  char *text = query_text(device, CL_DEVICE_NAME);
  size_t length = text ? strlen(text) : 0;
  while (length > 0 && text[length - 1] == ' ')
    --length;
  (void)snprintf(name, size, "%.*s", (int)length, text ? text : "");
  free(text);
}

static bool takes_spirv(cl_handle device) {
  uint32_t bits = 0;
  kinrt_cl.clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits,
                           NULL);
  return bits == 64 && mentions(device, CL_DEVICE_IL_VERSION, "SPIR-V");
}

static bool count_devices(int32_t *count, kin_error *error) {
  kinrt_cl_platforms platforms;
  if (!kinrt_cl_load(&platforms, error))
    return false;

  *count = 0;
  char refused[128] = "";
  for (uint32_t p = 0; p < platforms.count; ++p) {
    cl_handle found[MAX_DEVICES];
    uint32_t num_found = 0;
    if (kinrt_cl.clGetDeviceIDs(platforms.handles[p],
                                (uint32_t)CL_DEVICE_TYPE_ALL, MAX_DEVICES,
                                found, &num_found) != CL_SUCCESS)
      continue;
    for (uint32_t d = 0; d < num_found && d < MAX_DEVICES; ++d) {
      if (!takes_spirv(found[d])) {
        get_name(found[d], refused, sizeof refused);
      } else if (*count < MAX_DEVICES) {
        devices[*count].platform = platforms.handles[p];
        devices[(*count)++].device = found[d];
      }
    }
  }
  if (*count > 0)
    return true;
  if (!*refused)
    return kin_driver_fail(error, KIN_ERROR_DEVICE,
                           "no OpenCL platform has a device; " KINRT_CL_REMEDY);
  return kin_driver_fail(error, KIN_ERROR_DEVICE,
                         "no OpenCL device takes 64-bit SPIR-V, '%s' "
                         "included; " KINRT_CL_REMEDY,
                         refused);
}

static bool query(cl_handle device, uint32_t name, size_t size, void *value,
                  kin_error *error) {
  return KINRT_CL_CALL(error, clGetDeviceInfo, device, name, size, value, NULL);
}

/// Whether the answer has all of `bits`. These features are part of OpenCL 2,
/// which cannot be asked about them, and optional in OpenCL 3.
static bool has_feature(cl_handle device, uint32_t name, uint64_t bits) {
  uint64_t answer = 0;
  kinrt_cl.clGetDeviceInfo(device, name, sizeof answer, &answer, NULL);
  return (answer & bits) == bits ||
         mentions(device, CL_DEVICE_VERSION, "OpenCL 2.");
}

static bool describe(int32_t ordinal, kin_device_info *info, kin_error *error) {
  cl_handle device = devices[ordinal].device;
  // The back end computes f16 in f32, which every device has.
  *info = (kin_device_info){.capabilities = KIN_DEVICE_F16};
  get_name(device, info->name, sizeof info->name);
  if (mentions(device, CL_DEVICE_EXTENSIONS, "cl_khr_fp64"))
    info->capabilities |= KIN_DEVICE_F64;
  if (mentions(device, CL_DEVICE_EXTENSIONS, "cl_khr_int64_base_atomics") &&
      mentions(device, CL_DEVICE_EXTENSIONS, "cl_khr_int64_extended_atomics"))
    info->capabilities |= KIN_DEVICE_ATOMICS64;
  uint64_t orders = CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                    CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
                    CL_DEVICE_ATOMIC_SCOPE_DEVICE;
  if (has_feature(device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, orders) &&
      has_feature(device, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, orders))
    info->capabilities |= KIN_DEVICE_ORDERED_ATOMICS;
  uint64_t type = 0;
  kinrt_cl.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  if (type & CL_DEVICE_TYPE_CPU)
    info->capabilities |= KIN_DEVICE_IS_CPU;

  // A device may have more than three dimensions.
  int64_t sizes[16] = {0};
  if (!query(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, error))
    return false;
  memcpy(info->max_group_size, sizes, sizeof info->max_group_size);
  return query(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(int64_t),
               &info->memory_bytes, error) &&
         query(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(int64_t),
               &info->max_group_items, error) &&
         query(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(int64_t),
               &info->max_group_bytes, error);
}

static bool create_queue(kinrt_cl_context *context, kin_error *error) {
  int32_t status;
  context->context =
      kinrt_cl.clCreateContext(NULL, 1, &context->device, NULL, NULL, &status);
  if (!kinrt_cl_check(status, "clCreateContext", error))
    return false;
  context->queue = kinrt_cl.clCreateCommandQueue(context->context,
                                                 context->device, 0, &status);
  if (status != CL_SUCCESS)
    kinrt_cl.clReleaseContext(context->context);
  return kinrt_cl_check(status, "clCreateCommandQueue", error);
}

static bool open_device(int32_t ordinal, void **opened, kin_error *error) {
  kinrt_cl_context *context = calloc(1, sizeof *context);
  if (!context)
    return kin_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY,
                           "cannot allocate %zu bytes to open a device",
                           sizeof *context);
  context->platform = devices[ordinal].platform;
  context->device = devices[ordinal].device;
  context->max_private_bytes = kinrt_cl_max_private_bytes(context->platform);
  context->has_generic_pointers =
      has_feature(context->device, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, 1);
  size_t variable_bytes = 0;
  kinrt_cl.clGetDeviceInfo(context->device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
                           sizeof variable_bytes, &variable_bytes, NULL);
  context->has_program_variables = variable_bytes > 0;
  if (!query(context->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(uint64_t),
             &context->max_block_bytes, error) ||
      !create_queue(context, error)) {
    free(context);
    return false;
  }
  *opened = context;
  return true;
}

const kin_driver kinrt_spirv_driver = {.version = KIN_DRIVER_VERSION,
                                       .name = "opencl",
                                       .load = count_devices,
                                       .describe = describe,
                                       .open = open_device,
                                       .allocate = kinrt_cl_allocate,
                                       .release = kinrt_cl_release,
                                       .copy = kinrt_cl_copy,
                                       .build = kinrt_cl_build,
                                       .find = kinrt_cl_find,
                                       .launch = kinrt_cl_launch,
                                       .wait = kinrt_cl_wait};

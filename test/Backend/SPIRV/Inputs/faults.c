//===- faults.c - An OpenCL layer that misbehaves -------------------------===//
//
// It stands between the ICD loader and a real implementation. The variable
// FAULT says what goes wrong. A call fails only the first time, so that a test
// can see the next one work.
//
//===----------------------------------------------------------------------===//

#include "Backend/SPIRV/Driver/OpenCL.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Each name is the standard header's macro by now.
#define COMPARE(name, value) _Static_assert((name) == (value), #name);
KINRT_CL_ERRORS(COMPARE)
KINRT_CL_CONSTANTS(COMPARE)

static cl_icd_dispatch layer;
static const cl_icd_dispatch *real;

static bool has_fault(const char *name) {
  const char *fault = getenv("FAULT");
  return fault && strcmp(fault, name) == 0;
}

static bool strikes(const char *name) {
  static bool has_struck;
  if (has_struck || !has_fault(name))
    return false;
  has_struck = true;
  return true;
}

static cl_int answer(const void *answer, size_t answer_size, size_t size,
                     void *value, size_t *size_out) {
  if (size_out)
    *size_out = answer_size;
  if (value && size < answer_size)
    return CL_INVALID_VALUE;
  if (value)
    memcpy(value, answer, answer_size);
  return CL_SUCCESS;
}

#define ANSWER(constant)                                                       \
  answer(&(constant), sizeof(constant), size, value, size_out)

static cl_int get_device_info(cl_device_id device, cl_device_info name,
                              size_t size, void *value, size_t *size_out) {
  if ((name == CL_DEVICE_IL_VERSION && has_fault("no-spirv")) ||
      (name == CL_DEVICE_EXTENSIONS && has_fault("no-f64")))
    return ANSWER("");
  // The least that OpenCL 3 allows.
  static const uint64_t none = 0;
  static const uint64_t for_a_group =
      CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
  if (has_fault("minimal") && name == CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES)
    return ANSWER(for_a_group);
  if (has_fault("minimal") &&
      (name == CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT ||
       name == CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE))
    return ANSWER(none);
  if (name == CL_DEVICE_NAME)
    return ANSWER("Faulty  ");
  return real->clGetDeviceInfo(device, name, size, value, size_out);
}

static cl_int build_program(cl_program program, cl_uint count,
                            const cl_device_id *devices, const char *options,
                            void (*notify)(cl_program, void *), void *data) {
  if (strikes("build"))
    return CL_BUILD_PROGRAM_FAILURE;
  return real->clBuildProgram(program, count, devices, options, notify, data);
}

static cl_int get_build_info(cl_program program, cl_device_id device,
                             cl_program_build_info name, size_t size,
                             void *value, size_t *size_out) {
  if (name == CL_PROGRAM_BUILD_LOG)
    return ANSWER("ran out of registers\n");
  return real->clGetProgramBuildInfo(program, device, name, size, value,
                                     size_out);
}

/// As on a device that allocates at a buffer's first use.
static cl_int migrate(cl_command_queue queue, cl_uint count,
                      const cl_mem *buffers, cl_mem_migration_flags flags,
                      cl_uint num_events, const cl_event *events,
                      cl_event *event) {
  if (strikes("allocation"))
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return real->clEnqueueMigrateMemObjects(queue, count, buffers, flags,
                                          num_events, events, event);
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t size,
                             void *value, size_t *size_out) {
  static const cl_int failure = CL_OUT_OF_RESOURCES;
  cl_command_type type = 0;
  real->clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
  if (type == CL_COMMAND_NDRANGE_KERNEL && strikes("kernel"))
    return ANSWER(failure);
  return real->clGetEventInfo(event, name, size, value, size_out);
}

// A platform that calls itself PoCL, and has no linker beside its library.

static const cl_icd_dispatch *pocl = &layer;
static cl_platform_id hidden;

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms,
                            cl_uint *count) {
  if (room == 0)
    return CL_INVALID_VALUE;
  *count = 1;
  *platforms = (cl_platform_id)&pocl;
  return real->clGetPlatformIDs(1, &hidden, NULL);
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name,
                                size_t size, void *value, size_t *size_out) {
  if (platform != (cl_platform_id)&pocl || name != CL_PLATFORM_NAME)
    return CL_INVALID_VALUE;
  return ANSWER("Portable Computing Language");
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type,
                          cl_uint room, cl_device_id *devices, cl_uint *count) {
  if (platform != (cl_platform_id)&pocl)
    return CL_INVALID_PLATFORM;
  return real->clGetDeviceIDs(hidden, type, room, devices, count);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret) {
  static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  return answer(&version, sizeof version, param_value_size, param_value,
                param_value_size_ret);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret,
                   const cl_icd_dispatch **layer_dispatch_ret) {
  if (num_entries <=
      offsetof(cl_icd_dispatch, clEnqueueMigrateMemObjects) / sizeof(void *))
    return CL_INVALID_VALUE;
  real = target_dispatch;
  layer.clGetDeviceInfo = get_device_info;
  layer.clBuildProgram = build_program;
  layer.clGetProgramBuildInfo = get_build_info;
  layer.clEnqueueMigrateMemObjects = migrate;
  layer.clGetEventInfo = get_event_info;
  if (has_fault("no-linker")) {
    layer.clGetPlatformIDs = get_platforms;
    layer.clGetPlatformInfo = get_platform_info;
    layer.clGetDeviceIDs = get_devices;
  }
  *num_entries_ret = sizeof layer / sizeof(void *);
  *layer_dispatch_ret = &layer;
  return CL_SUCCESS;
}

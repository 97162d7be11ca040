//===- Programs.c - Builds and launches kernels ---------------------------===//
//
// The back end gives an entry point a buffer and a 64-bit offset in bytes for
// each address among the kernel's parameters. One that uses dynamic group
// memory takes it last.
//
//===----------------------------------------------------------------------===//

#include "Context.h"

#include "Runtime/Core/Support.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool fail_build(const kinrt_cl_context *context, cl_handle program,
                       int32_t status, kin_error *error) {
  size_t size = 0;
  kinrt_cl.clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG,
                                 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log)
    kinrt_cl.clGetProgramBuildInfo(program, context->device,
                                   CL_PROGRAM_BUILD_LOG, size, log, NULL);
  size_t length = log ? strlen(log) : 0;
  while (length > 0 && log[length - 1] == '\n')
    --length;
  kin_driver_fail(error, KIN_ERROR_DEVICE,
                  "the OpenCL driver cannot build the kernels (%s)%s%.*s",
                  kinrt_cl_status_name(status).text, length ? ": " : "",
                  (int)length, log ? log : "");
  free(log);
  return false;
}

bool kinrt_cl_build(void *opened, const kin_program *program, void **built,
                    kin_error *error) {
  kinrt_cl_context *context = opened;
  if (!kinrt_cl_prepare_to_build(context->platform, error))
    return false;

  // Before OpenCL 2.1, only the extension has it.
  __typeof__(kinrt_cl.clCreateProgramWithIL) create =
      kinrt_cl.clGetExtensionFunctionAddressForPlatform(
          context->platform, "clCreateProgramWithILKHR");
  create = create ? create : kinrt_cl.clCreateProgramWithIL;
  int32_t status;
  cl_handle handle =
      create(context->context, program->image, program->size, &status);
  if (!kinrt_cl_check(status, "clCreateProgramWithIL", error))
    return false;

  status = kinrt_cl.clBuildProgram(handle, 1, &context->device, "", NULL, NULL);
  if (status != CL_SUCCESS) {
    fail_build(context, handle, status, error);
    kinrt_cl.clReleaseProgram(handle);
    return false;
  }
  *built = handle;
  return true;
}

bool kinrt_cl_find(void *opened, void *built, const char *name, void **function,
                   kin_kernel_limits *limits, kin_error *error) {
  const kinrt_cl_context *context = opened;
  int32_t status;
  cl_handle kernel = kinrt_cl.clCreateKernel(built, name, &status);
  if (status != CL_SUCCESS)
    return kin_driver_fail(error, KIN_ERROR_DEVICE,
                           "the OpenCL driver cannot load kernel '%s': %s",
                           name, kinrt_cl_status_name(status).text);
  if (!KINRT_CL_CALL(error, clGetKernelWorkGroupInfo, kernel, context->device,
                     CL_KERNEL_WORK_GROUP_SIZE, sizeof(int64_t),
                     &limits->max_group_items, NULL) ||
      !KINRT_CL_CALL(error, clGetKernelWorkGroupInfo, kernel, context->device,
                     CL_KERNEL_LOCAL_MEM_SIZE, sizeof(int64_t),
                     &limits->static_group_bytes, NULL)) {
    kinrt_cl.clReleaseKernel(kernel);
    return false;
  }
  *function = kernel;
  return true;
}

static bool set_next(cl_handle function, uint32_t *position, size_t size,
                     const void *value, kin_error *error) {
  return KINRT_CL_CALL(error, clSetKernelArg, function, (*position)++, size,
                       value);
}

static bool set_arguments(const kinrt_cl_context *context, cl_handle function,
                          const kin_kernel *kernel, const uint64_t *arguments,
                          int64_t group_bytes, kin_error *error) {
  uint32_t position = 0;
  for (int64_t i = 0; i < kernel->num_parameters; ++i) {
    size_t size = kernel->parameter_sizes[i];
    uint64_t value = arguments[i];
    if (size == KIN_PARAMETER_ADDRESS) {
      kinrt_cl_place place = kinrt_cl_locate(context, value);
      if (!set_next(function, &position, sizeof place.buffer, &place.buffer,
                    error))
        return false;
      size = sizeof place.offset;
      value = place.offset;
    }
    if (!set_next(function, &position, size, &value, error))
      return false;
  }
  uint32_t count;
  if (!KINRT_CL_CALL(error, clGetKernelInfo, function, CL_KERNEL_NUM_ARGS,
                     sizeof count, &count, NULL))
    return false;
  // OpenCL refuses group memory of no size.
  size_t bytes = kinrt_cl_whole_words(kinrt_max(group_bytes, 1));
  return position == count || set_next(function, &position, bytes, NULL, error);
}

static bool check_private_bytes(const kinrt_cl_context *context,
                                const kin_kernel *kernel, const kin_grid *grid,
                                kin_error *error) {
  int64_t items =
      grid->group_size[0] * grid->group_size[1] * grid->group_size[2];
  return kernel->private_bytes <= context->max_private_bytes / items ||
         kin_driver_fail(
             error, KIN_ERROR_OUT_OF_MEMORY,
             "a group of %" PRId64 " items with %" PRId64
             " bytes of private arrays each exceeds this device's %" PRId64
             "; use smaller arrays, or a smaller local size",
             items, kernel->private_bytes, context->max_private_bytes);
}

bool kinrt_cl_launch(void *opened, void *function, const kin_kernel *kernel,
                     const kin_grid *grid, const uint64_t *arguments,
                     kin_error *error) {
  kinrt_cl_context *context = opened;
  size_t global[3];
  size_t local[3];
  for (int i = 0; i < 3; ++i) {
    local[i] = grid->group_size[i];
    global[i] = grid->groups[i] * local[i];
  }
  kinrt_cl_command command = {.what = "a kernel"};
  return check_private_bytes(context, kernel, grid, error) &&
         set_arguments(context, function, kernel, arguments, grid->group_bytes,
                       error) &&
         KINRT_CL_CALL(error, clEnqueueNDRangeKernel, context->queue, function,
                       3, NULL, global, local, 0, NULL, &command.event) &&
         kinrt_cl_submit(context, command, error);
}

//===- Programs.c - Builds and launches kernels ---------------------------===//
//
// The back end gives an entry point a buffer and a 64-bit offset in bytes for
// each address among the kernel's parameters. The program's tables follow, if
// it has any, and a kernel that uses dynamic group memory takes that last.
//
//===----------------------------------------------------------------------===//

#include "Context.h"

#include "Image.h"
#include "Runtime/Core/Support.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/// A program or a kernel.
typedef struct with_tables {
  cl_handle handle;
  /// Null if the program has none.
  cl_handle tables;
} with_tables;

static bool keep(with_tables value, void **kept, kin_error *error) {
  *kept = malloc(sizeof value);
  if (!*kept)
    return kinrt_out_of_memory(error);
  memcpy(*kept, &value, sizeof value);
  return true;
}

/// Refuses what is optional in OpenCL 3 and missing, on which a driver may
/// abort.
static bool check_features(const kinrt_cl_context *context, const char *code,
                           size_t size, kin_error *error) {
  enum { HEADER_BYTES = 20, OP_TYPE_POINTER = 32, OP_VARIABLE = 59 };
  enum { CROSS_WORKGROUP = 5, GENERIC = 8 };
  uint32_t words[4];
  for (size_t at = HEADER_BYTES; at + sizeof words <= size;
       at += 4 * (size_t)kinrt_max(words[0] >> 16, 1)) {
    memcpy(words, code + at, sizeof words);
    uint16_t opcode = (uint16_t)words[0];
    if (opcode == OP_TYPE_POINTER && words[2] == GENERIC &&
        !context->has_generic_pointers)
      return kin_driver_fail(
          error, KIN_ERROR_DEVICE,
          "linked code keeps or hands on a generic pointer, and this device "
          "has none; give the pointer an address space");
    if (opcode == OP_VARIABLE && words[3] == CROSS_WORKGROUP &&
        !context->has_program_variables)
      return kin_driver_fail(
          error, KIN_ERROR_DEVICE,
          "a kernel uses a variable in global memory, and this device has no "
          "program-scope variables; pass it as an argument");
  }
  return true;
}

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

static bool compile(const kinrt_cl_context *context, const char *code,
                    size_t size, cl_handle *built, kin_error *error) {
  if (!check_features(context, code, size, error) ||
      !kinrt_cl_prepare_to_build(context->platform, error))
    return false;

  // Before OpenCL 2.1, only the extension has it.
  __typeof__(kinrt_cl.clCreateProgramWithIL) create =
      kinrt_cl.clGetExtensionFunctionAddressForPlatform(
          context->platform, "clCreateProgramWithILKHR");
  create = create ? create : kinrt_cl.clCreateProgramWithIL;
  int32_t status;
  cl_handle handle = create(context->context, code, size, &status);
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

bool kinrt_cl_build(void *opened, const kin_program *program, void **built,
                    kin_error *error) {
  const kinrt_cl_context *context = opened;
  char *code = (char *)program->image;
  const char *end = code + program->size;
  with_tables result = {NULL, NULL};
  if (strncmp(code, KINRT_CL_TABLES, strlen(KINRT_CL_TABLES)) == 0) {
    uint64_t bytes;
    memcpy(&bytes, code + strlen(KINRT_CL_TABLES), sizeof bytes);
    code += strlen(KINRT_CL_TABLES) + sizeof bytes;
    int32_t status;
    result.tables = kinrt_cl.clCreateBuffer(
        context->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, code,
        &status);
    if (!kinrt_cl_check(status, "clCreateBuffer", error))
      return false;
    code += bytes;
  }
  if (compile(context, code, end - code, &result.handle, error))
    return keep(result, built, error);
  if (result.tables)
    kinrt_cl.clReleaseMemObject(result.tables);
  return false;
}

bool kinrt_cl_find(void *opened, void *built, const char *name, void **function,
                   kin_kernel_limits *limits, kin_error *error) {
  const kinrt_cl_context *context = opened;
  const with_tables *program = built;
  int32_t status;
  cl_handle kernel = kinrt_cl.clCreateKernel(program->handle, name, &status);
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
  return keep((with_tables){kernel, program->tables}, function, error);
}

static bool set_next(cl_handle function, uint32_t *position, size_t size,
                     const void *value, kin_error *error) {
  return KINRT_CL_CALL(error, clSetKernelArg, function, (*position)++, size,
                       value);
}

static bool set_arguments(const kinrt_cl_context *context,
                          const with_tables *found, const kin_kernel *kernel,
                          const uint64_t *arguments, int64_t group_bytes,
                          kin_error *error) {
  cl_handle function = found->handle;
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
  if (found->tables && !set_next(function, &position, sizeof found->tables,
                                 &found->tables, error))
    return false;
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
  const with_tables *found = function;
  size_t global[3];
  size_t local[3];
  for (int i = 0; i < 3; ++i) {
    local[i] = grid->group_size[i];
    global[i] = grid->groups[i] * local[i];
  }
  kinrt_cl_command command = {.what = "a kernel"};
  return check_private_bytes(context, kernel, grid, error) &&
         set_arguments(context, found, kernel, arguments, grid->group_bytes,
                       error) &&
         KINRT_CL_CALL(error, clEnqueueNDRangeKernel, context->queue,
                       found->handle, 3, NULL, global, local, 0, NULL,
                       &command.event) &&
         kinrt_cl_submit(context, command, error);
}

//===- OpenCL.h - The part of OpenCL that Kin calls ---------------*- C -*-===//
//
// It is declared here so that Kin builds without OpenCL. The constants have the
// names and the values of the specification, and a test compares them with
// those of the standard header.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_BACKEND_SPIRV_DRIVER_OPENCL_H
#define KIN_BACKEND_SPIRV_DRIVER_OPENCL_H

#include <stddef.h>
#include <stdint.h>

#define KINRT_CL_ERRORS(X)                                                     \
  X(CL_DEVICE_NOT_FOUND, -1)                                                   \
  X(CL_DEVICE_NOT_AVAILABLE, -2)                                               \
  X(CL_COMPILER_NOT_AVAILABLE, -3)                                             \
  X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                                      \
  X(CL_OUT_OF_RESOURCES, -5)                                                   \
  X(CL_OUT_OF_HOST_MEMORY, -6)                                                 \
  X(CL_MEM_COPY_OVERLAP, -8)                                                   \
  X(CL_BUILD_PROGRAM_FAILURE, -11)                                             \
  X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14)                         \
  X(CL_COMPILE_PROGRAM_FAILURE, -15)                                           \
  X(CL_LINKER_NOT_AVAILABLE, -16)                                              \
  X(CL_LINK_PROGRAM_FAILURE, -17)                                              \
  X(CL_INVALID_VALUE, -30)                                                     \
  X(CL_INVALID_PLATFORM, -32)                                                  \
  X(CL_INVALID_DEVICE, -33)                                                    \
  X(CL_INVALID_CONTEXT, -34)                                                   \
  X(CL_INVALID_COMMAND_QUEUE, -36)                                             \
  X(CL_INVALID_MEM_OBJECT, -38)                                                \
  X(CL_INVALID_BINARY, -42)                                                    \
  X(CL_INVALID_BUILD_OPTIONS, -43)                                             \
  X(CL_INVALID_PROGRAM, -44)                                                   \
  X(CL_INVALID_PROGRAM_EXECUTABLE, -45)                                        \
  X(CL_INVALID_KERNEL_NAME, -46)                                               \
  X(CL_INVALID_KERNEL_DEFINITION, -47)                                         \
  X(CL_INVALID_KERNEL, -48)                                                    \
  X(CL_INVALID_ARG_INDEX, -49)                                                 \
  X(CL_INVALID_ARG_VALUE, -50)                                                 \
  X(CL_INVALID_ARG_SIZE, -51)                                                  \
  X(CL_INVALID_KERNEL_ARGS, -52)                                               \
  X(CL_INVALID_WORK_GROUP_SIZE, -54)                                           \
  X(CL_INVALID_WORK_ITEM_SIZE, -55)                                            \
  X(CL_INVALID_EVENT, -58)                                                     \
  X(CL_INVALID_OPERATION, -59)                                                 \
  X(CL_INVALID_BUFFER_SIZE, -61)                                               \
  X(CL_INVALID_GLOBAL_WORK_SIZE, -63)

#define KINRT_CL_CONSTANTS(X)                                                  \
  X(CL_SUCCESS, 0)                                                             \
  X(CL_PLATFORM_NAME, 0x0902)                                                  \
  X(CL_DEVICE_TYPE, 0x1000)                                                    \
  X(CL_DEVICE_TYPE_CPU, 2)                                                     \
  X(CL_DEVICE_TYPE_ALL, 0xFFFFFFFF)                                            \
  X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)                                     \
  X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                                     \
  X(CL_DEVICE_ADDRESS_BITS, 0x100D)                                            \
  X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                                      \
  X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)                                         \
  X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                                          \
  X(CL_DEVICE_NAME, 0x102B)                                                    \
  X(CL_DEVICE_VERSION, 0x102F)                                                 \
  X(CL_DEVICE_EXTENSIONS, 0x1030)                                              \
  X(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 0x104D)                                \
  X(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, 0x1063)                              \
  X(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, 0x1064)                               \
  X(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, 0x1069)                           \
  X(CL_DEVICE_ATOMIC_ORDER_ACQ_REL, 2)                                         \
  X(CL_DEVICE_ATOMIC_ORDER_SEQ_CST, 4)                                         \
  X(CL_DEVICE_ATOMIC_SCOPE_DEVICE, 32)                                         \
  X(CL_DEVICE_IL_VERSION, 0x105B)                                              \
  X(CL_MEM_READ_ONLY, 4)                                                       \
  X(CL_MEM_COPY_HOST_PTR, 32)                                                  \
  X(CL_MEM_READ_WRITE, 1)                                                      \
  X(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 2)                                \
  X(CL_PROGRAM_BUILD_LOG, 0x1183)                                              \
  X(CL_KERNEL_NUM_ARGS, 0x1191)                                                \
  X(CL_KERNEL_WORK_GROUP_SIZE, 0x11B0)                                         \
  X(CL_KERNEL_LOCAL_MEM_SIZE, 0x11B2)                                          \
  X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)

#define KINRT_CL_ENUMERATOR(name, value) name = (int32_t)(value),
enum { KINRT_CL_ERRORS(KINRT_CL_ENUMERATOR) };
enum { KINRT_CL_CONSTANTS(KINRT_CL_ENUMERATOR) };
#undef KINRT_CL_ENUMERATOR

/// A platform, device, context, queue, buffer, program, kernel or event.
typedef void *cl_handle;

/// The last parameters of each command: the events before it, and its own.
#define KINRT_CL_EVENTS uint32_t, const cl_handle *, cl_handle *
/// The last parameters of each query: its name, and room for the answer.
#define KINRT_CL_QUERY uint32_t, size_t, void *, size_t *

#define KINRT_CL_FUNCTIONS(X)                                                  \
  X(int32_t, clGetPlatformIDs, uint32_t, cl_handle *, uint32_t *)              \
  X(int32_t, clGetPlatformInfo, cl_handle, KINRT_CL_QUERY)                     \
  X(void *, clGetExtensionFunctionAddressForPlatform, cl_handle, const char *) \
  X(int32_t, clGetDeviceIDs, cl_handle, uint64_t, uint32_t, cl_handle *,       \
    uint32_t *)                                                                \
  X(int32_t, clGetDeviceInfo, cl_handle, KINRT_CL_QUERY)                       \
  X(cl_handle, clCreateContext, const intptr_t *, uint32_t, const cl_handle *, \
    void *, void *, int32_t *)                                                 \
  X(int32_t, clReleaseContext, cl_handle)                                      \
  X(cl_handle, clCreateCommandQueue, cl_handle, cl_handle, uint64_t,           \
    int32_t *)                                                                 \
  X(int32_t, clFlush, cl_handle)                                               \
  X(int32_t, clFinish, cl_handle)                                              \
  X(int32_t, clGetEventInfo, cl_handle, KINRT_CL_QUERY)                        \
  X(int32_t, clReleaseEvent, cl_handle)                                        \
  X(cl_handle, clCreateBuffer, cl_handle, uint64_t, size_t, void *, int32_t *) \
  X(int32_t, clReleaseMemObject, cl_handle)                                    \
  X(int32_t, clEnqueueMigrateMemObjects, cl_handle, uint32_t,                  \
    const cl_handle *, uint64_t, KINRT_CL_EVENTS)                              \
  X(int32_t, clEnqueueReadBuffer, cl_handle, cl_handle, uint32_t, size_t,      \
    size_t, void *, KINRT_CL_EVENTS)                                           \
  X(int32_t, clEnqueueWriteBuffer, cl_handle, cl_handle, uint32_t, size_t,     \
    size_t, const void *, KINRT_CL_EVENTS)                                     \
  X(int32_t, clEnqueueCopyBuffer, cl_handle, cl_handle, cl_handle, size_t,     \
    size_t, size_t, KINRT_CL_EVENTS)                                           \
  X(cl_handle, clCreateProgramWithIL, cl_handle, const void *, size_t,         \
    int32_t *)                                                                 \
  X(int32_t, clBuildProgram, cl_handle, uint32_t, const cl_handle *,           \
    const char *, void *, void *)                                              \
  X(int32_t, clGetProgramBuildInfo, cl_handle, cl_handle, KINRT_CL_QUERY)      \
  X(int32_t, clReleaseProgram, cl_handle)                                      \
  X(cl_handle, clCreateKernel, cl_handle, const char *, int32_t *)             \
  X(int32_t, clReleaseKernel, cl_handle)                                       \
  X(int32_t, clGetKernelInfo, cl_handle, KINRT_CL_QUERY)                       \
  X(int32_t, clGetKernelWorkGroupInfo, cl_handle, cl_handle, KINRT_CL_QUERY)   \
  X(int32_t, clSetKernelArg, cl_handle, uint32_t, size_t, const void *)        \
  X(int32_t, clEnqueueNDRangeKernel, cl_handle, cl_handle, uint32_t,           \
    const size_t *, const size_t *, const size_t *, KINRT_CL_EVENTS)

#define KINRT_CL_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
typedef struct kinrt_cl_functions {
  // NOLINTNEXTLINE(readability-identifier-naming): OpenCL names them.
  KINRT_CL_FUNCTIONS(KINRT_CL_MEMBER)
} kinrt_cl_functions;
#undef KINRT_CL_MEMBER

#endif // KIN_BACKEND_SPIRV_DRIVER_OPENCL_H

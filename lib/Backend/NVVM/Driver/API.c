//===- API.c - Loads NVIDIA's driver --------------------------------------===//

#include "API.h"

#include <dlfcn.h>
#include <string.h>

#define SONAME "libcuda.so.1"
#define UPDATE "update NVIDIA's driver"

#define ENTRY(symbol, field) {#symbol, offsetof(kinrt_cuda_api, field)}

/// cuda.h renames some functions with a suffix, and the plain names are an
/// older ABI. All of these date from CUDA 11.2 or before.
static const kinrt_symbol symbols[] = {
    ENTRY(cuInit, stream.init),
    ENTRY(cuDriverGetVersion, get_version),
    ENTRY(cuGetErrorName, get_error_name),
    ENTRY(cuGetErrorString, get_error_string),
    ENTRY(cuDeviceGetCount, stream.count_devices),
    ENTRY(cuDeviceGet, get_device),
    ENTRY(cuDeviceGetName, get_device_name),
    ENTRY(cuDeviceTotalMem_v2, get_device_memory),
    ENTRY(cuDeviceGetAttribute, get_device_attribute),
    ENTRY(cuDevicePrimaryCtxRetain, retain_context),
    ENTRY(cuDevicePrimaryCtxRelease_v2, release_context),
    ENTRY(cuCtxPushCurrent_v2, push_context),
    ENTRY(cuCtxPopCurrent_v2, pop_context),
    ENTRY(cuModuleLoadDataEx, load_module),
    ENTRY(cuModuleGetFunction, stream.get_function),
    ENTRY(cuFuncGetAttribute, stream.get_function_attribute),
    ENTRY(cuFuncSetAttribute, set_function_attribute),
    ENTRY(cuLinkCreate_v2, create_link),
    ENTRY(cuLinkAddData_v2, add_to_link),
    ENTRY(cuLinkComplete, complete_link),
    ENTRY(cuLinkDestroy, destroy_link),
    ENTRY(cuStreamCreate, stream.create_stream),
    ENTRY(cuStreamDestroy_v2, stream.destroy_stream),
    ENTRY(cuStreamSynchronize, stream.synchronize),
    ENTRY(cuMemPoolCreate, stream.create_pool),
    ENTRY(cuMemPoolSetAttribute, stream.set_pool_attribute),
    ENTRY(cuMemPoolTrimTo, stream.trim_pool),
    ENTRY(cuMemAllocFromPoolAsync, stream.allocate_async),
    ENTRY(cuMemFreeAsync, stream.free_async),
    ENTRY(cuMemAlloc_v2, stream.allocate),
    ENTRY(cuMemFree_v2, stream.free),
    ENTRY(cuMemHostAlloc, stream.allocate_pinned),
    ENTRY(cuMemcpyHtoDAsync_v2, stream.copy[KIN_TO_DEVICE]),
    ENTRY(cuMemcpyDtoHAsync_v2, stream.copy[KIN_TO_HOST]),
    ENTRY(cuMemcpyDtoDAsync_v2, stream.copy[KIN_WITHIN_DEVICE]),
    ENTRY(cuLaunchKernel, stream.launch),
    {0},
};

#define FAULTED "; CUDA cannot be used again in this process"

/// By the name of the `CUresult`, after `CUDA_ERROR_`.
static const struct {
  const char *name;
  const char *remedy;
} remedies[] = {
    {"NO_DEVICE", "check that nvidia-smi lists a card, and that "
                  "CUDA_VISIBLE_DEVICES does not hide it"},
    {"STUB_LIBRARY", "install NVIDIA's driver, and take the toolkit's stubs "
                     "out of LD_LIBRARY_PATH"},
    {"NOT_INITIALIZED", "CUDA cannot be used in a process that was forked "
                        "after using it; start a new process"},
    {"SYSTEM_DRIVER_MISMATCH", "restart the machine, so that the kernel's "
                               "module matches " SONAME},
    {"DEVICE_UNAVAILABLE", "another process may hold the card exclusively"},
    {"UNSUPPORTED_PTX_VERSION", UPDATE},
    {"CALL_REQUIRES_NEWER_DRIVER", UPDATE},
    {"JIT_COMPILER_NOT_FOUND", "install the driver's libnvidia-ptxjitcompiler"},
    {"JIT_COMPILATION_DISABLED", "unset CUDA_DISABLE_PTX_JIT"},
    {"NO_BINARY_FOR_GPU", "compile for the card's chip"},
    {"INVALID_PTX",
     "if the code is for a later chip, compile for the card's chip"},
    {"LAUNCH_OUT_OF_RESOURCES", "use fewer work items in a group"},
    {"LAUNCH_TIMEOUT", "split the work into shorter launches" FAULTED},
    {"ILLEGAL_ADDRESS", "a kernel was out of bounds, which --check will "
                        "locate, or recursed too deeply" FAULTED},
    {"MISALIGNED_ADDRESS", "a kernel used a view that is not aligned for its "
                           "elements" FAULTED},
    {"HARDWARE_STACK_ERROR", "a kernel recursed too deeply" FAULTED},
    {"LAUNCH_FAILED", "a kernel faulted, which --check may locate" FAULTED},
};

static const char *find_remedy(const char *name) {
  static const char prefix[] = "CUDA_ERROR_";
  if (strncmp(name, prefix, sizeof prefix - 1) != 0)
    return "";
  for (size_t i = 0; i < sizeof remedies / sizeof *remedies; ++i)
    if (strcmp(name + sizeof prefix - 1, remedies[i].name) == 0)
      return remedies[i].remedy;
  return "";
}

static bool fail(kin_error *error, int status, const char *action) {
  enum { STUB_LIBRARY = 34 };
  const char *name = NULL;
  const char *text = NULL;
  kinrt_cuda.get_error_name(status, &name);
  kinrt_cuda.get_error_string(status, &text);
  // The toolkit's stub does not even name its error.
  if (!name && status == STUB_LIBRARY) {
    name = "CUDA_ERROR_STUB_LIBRARY";
    text = SONAME " is a stub";
  }
  if (!name || !text)
    return kin_driver_fail(error, KIN_ERROR_DEVICE, "cannot %s: CUDA error %d",
                           action, status);
  const char *remedy = find_remedy(name);
  return kin_driver_fail(error, KIN_ERROR_DEVICE, "cannot %s: %s (%s)%s%s",
                         action, name, text, *remedy ? "; " : "", remedy);
}

/// Pushing leaves the caller's own context as it was.
static int enter(const kinrt_stream *stream, intptr_t *saved) {
  return kinrt_cuda.push_context(stream->context);
}

static void leave(intptr_t saved) {
  void *popped = NULL;
  kinrt_cuda.pop_context(&popped);
}

/// A kernel gets more than 48 KiB of group memory only if it asks.
static int prepare(const kinrt_stream *stream, void *function,
                   int static_bytes) {
  int most = 0;
  int status = kinrt_cuda.get_device_attribute(
      &most, KINRT_CUDA_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, stream->device);
  if (status != KINRT_STREAM_SUCCESS)
    return status;
  return kinrt_cuda.set_function_attribute(
      function, KINRT_CUDA_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES,
      most - static_bytes);
}

kinrt_cuda_api kinrt_cuda = {
    .stream = {
        .enter = enter, .leave = leave, .prepare = prepare, .fail = fail}};

bool kinrt_cuda_load(int32_t *count, kin_error *error) {
  // It is never closed, since it starts threads of its own.
  void *handle = dlopen(SONAME, RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return kin_driver_fail(error, KIN_ERROR_DEVICE,
                           "cannot load NVIDIA's driver (%s); install it, or "
                           "run on other hardware",
                           dlerror());
  const char *missing = kinrt_bind_symbols(handle, symbols, &kinrt_cuda);
  if (missing)
    return kin_driver_fail(
        error, KIN_ERROR_DEVICE,
        SONAME " is too old: it lacks %s, of CUDA 11.2; " UPDATE, missing);
  int status = kinrt_stream_start(&kinrt_cuda.stream, count);
  return status == KINRT_STREAM_SUCCESS || fail(error, status, "start CUDA");
}

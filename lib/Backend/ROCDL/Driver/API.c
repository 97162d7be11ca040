//===- API.c - Loads AMD's HIP runtime ------------------------------------===//

#include "API.h"

#include <dlfcn.h>
#include <string.h>

#define SONAME "libamdhip64.so"

#define ENTRY(symbol, field) {#symbol, offsetof(kinrt_hip_api, field)}

static const kinrt_symbol symbols[] = {
    ENTRY(hipInit, stream.init),
    ENTRY(hipGetErrorName, get_error_name),
    ENTRY(hipGetDeviceCount, stream.count_devices),
    ENTRY(hipGetDeviceProperties, get_properties),
    ENTRY(hipGetDevice, get_current_device),
    ENTRY(hipSetDevice, set_current_device),
    ENTRY(hipModuleLoadData, load_module),
    ENTRY(hipModuleGetFunction, stream.get_function),
    ENTRY(hipFuncGetAttribute, stream.get_function_attribute),
    ENTRY(hipStreamCreateWithFlags, stream.create_stream),
    ENTRY(hipStreamDestroy, stream.destroy_stream),
    ENTRY(hipStreamSynchronize, stream.synchronize),
    ENTRY(hipMalloc, stream.allocate),
    ENTRY(hipFree, stream.free),
    ENTRY(hipHostMalloc, stream.allocate_pinned),
    ENTRY(hipMemcpyHtoDAsync, stream.copy[KIN_TO_DEVICE]),
    ENTRY(hipMemcpyDtoHAsync, stream.copy[KIN_TO_HOST]),
    ENTRY(hipMemcpyDtoDAsync, stream.copy[KIN_WITHIN_DEVICE]),
    ENTRY(hipModuleLaunchKernel, stream.launch),
    {0},
};

#define NO_CARD                                                                \
  "check that rocminfo lists a card, that you may use /dev/kfd, and that "     \
  "HIP_VISIBLE_DEVICES does not hide it"

static const struct {
  const char *name;
  const char *remedy;
} remedies[] = {
    {"hipErrorNoDevice", NO_CARD},
    // What some versions say instead.
    {"hipErrorInvalidDevice", NO_CARD},
    {"hipErrorNoBinaryForGpu", "compile for the card's chip"},
    {"hipErrorInvalidImage", "compile for the card's chip, or update ROCm"},
    {"hipErrorLaunchOutOfResources", "use fewer work items in a group"},
    // Earlier versions of ROCm end the process instead.
    {"hipErrorIllegalAddress", "a kernel was out of bounds, which --check will "
                               "locate, or recursed too deeply"},
    {"hipErrorLaunchFailure", "a kernel faulted, which --check may locate"},
};

static bool fail(kin_error *error, int status, const char *action) {
  const char *name = kinrt_hip.get_error_name(status);
  for (size_t i = 0; i < sizeof remedies / sizeof *remedies; ++i)
    if (strcmp(name, remedies[i].name) == 0)
      return kin_driver_fail(error, KIN_ERROR_DEVICE, "cannot %s: %s; %s",
                             action, name, remedies[i].remedy);
  return kin_driver_fail(error, KIN_ERROR_DEVICE, "cannot %s: %s (%d)", action,
                         name, status);
}

/// Each thread has a current device, which is left as the caller had it.
static int enter(const kinrt_stream *stream, intptr_t *saved) {
  int previous = 0;
  int status = kinrt_hip.get_current_device(&previous);
  *saved = previous == stream->device ? -1 : previous;
  if (status != KINRT_STREAM_SUCCESS || *saved < 0)
    return status;
  return kinrt_hip.set_current_device(stream->device);
}

static void leave(intptr_t saved) {
  if (saved >= 0)
    kinrt_hip.set_current_device((int)saved);
}

kinrt_hip_api kinrt_hip = {
    .stream = {.enter = enter, .leave = leave, .fail = fail}};

/// It is never closed, since it starts threads of its own.
static void *open_hip(kin_error *error) {
  // Only a package for developers has the name with no version.
  static const char *const names[] = {SONAME ".7", SONAME ".6", SONAME ".5",
                                      ("/opt/rocm/lib/" SONAME), SONAME};
  enum { COUNT = sizeof names / sizeof *names };
  // One that the program uses already knows its blocks and its current device.
  for (int i = 0; i < 2 * COUNT; ++i) {
    void *handle = dlopen(names[i % COUNT], RTLD_NOW | RTLD_LOCAL |
                                                (i < COUNT ? RTLD_NOLOAD : 0));
    if (handle)
      return handle;
  }
  kin_driver_fail(error, KIN_ERROR_DEVICE,
                  "cannot load AMD's HIP runtime (%s); install ROCm, or run "
                  "on other hardware",
                  dlerror());
  return NULL;
}

bool kinrt_hip_load(int32_t *count, kin_error *error) {
  void *handle = open_hip(error);
  if (!handle)
    return false;
  const char *missing = kinrt_bind_symbols(handle, symbols, &kinrt_hip);
  if (missing)
    return kin_driver_fail(error, KIN_ERROR_DEVICE,
                           SONAME " lacks %s; install ROCm 5, 6 or 7", missing);
  int status = kinrt_stream_start(&kinrt_hip.stream, count);
  return status == KINRT_STREAM_SUCCESS || fail(error, status, "start HIP");
}

// A stand-in for libamdhip64, compiled against the real header. It has two
// cards, checks each call, and runs the one kernel of driver.test itself.
//
// HIP_FAIL=NAME makes that function fail; HIP_CARDS changes the count.

#define _GNU_SOURCE
// NOLINTNEXTLINE: the name is HIP's.
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#include "Backend/ROCDL/Driver/API.h"

#include <assert.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
// NOLINTNEXTLINE
#define hipDeviceProp_t hipDeviceProp_tR0000
#endif

#define SAME_FIELD(ours, theirs)                                               \
  _Static_assert(offsetof(kinrt_hip_properties, ours) ==                       \
                         offsetof(hipDeviceProp_t, theirs) &&                  \
                     sizeof((kinrt_hip_properties){0}.ours) ==                 \
                         sizeof((hipDeviceProp_t){0}.theirs),                  \
                 #ours)
SAME_FIELD(name, name);
SAME_FIELD(memory_bytes, totalGlobalMem);
SAME_FIELD(max_group_bytes, sharedMemPerBlock);
SAME_FIELD(max_group_items, maxThreadsPerBlock);
SAME_FIELD(max_group_size, maxThreadsDim);
SAME_FIELD(architecture, gcnArchName);
_Static_assert(sizeof(kinrt_hip_properties) >= sizeof(hipDeviceProp_t), "");
_Static_assert((int)KINRT_STREAM_OUT_OF_MEMORY == hipErrorOutOfMemory, "");

static bool is_failing(const char *function) {
  const char *chosen = getenv("HIP_FAIL");
  return chosen && strcmp(chosen, function) == 0;
}

#define MAY_FAIL(status)                                                       \
  if (is_failing(__func__))                                                    \
  return status

/// Following a card's address on the host faults.
#define CARD_BIT(card) ((uintptr_t)1 << (60 + (card)))

static const struct {
  const char *architecture;
  /// `EF_AMDGPU_MACH`
  uint32_t machine;
} cards[] = {{"gfx90a:sramecc+:xnack-", 0x3F}, {"gfx1100", 0x41}};

struct ihipStream_t {
  int card;
} streams[] = {{0}, {1}};

static _Thread_local int current;
static int live_blocks;

__attribute__((destructor)) static void check_at_exit(void) {
  assert(current == 0 && live_blocks == 0);
}

/// The host's memory behind an address of the current card.
static char *follow(const void *address) {
  assert(((uintptr_t)address & (CARD_BIT(0) | CARD_BIT(1))) ==
         CARD_BIT(current));
  return (char *)((uintptr_t)address ^ CARD_BIT(current));
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*)

hipError_t hipInit(unsigned flags) {
  assert(flags == 0);
  return hipSuccess;
}

const char *hipGetErrorName(hipError_t status) {
#define NAME(name)                                                             \
  if (status == (name))                                                        \
  return #name
  NAME(hipErrorNoDevice);
  NAME(hipErrorNoBinaryForGpu);
  NAME(hipErrorNotFound);
  NAME(hipErrorLaunchOutOfResources);
  NAME(hipErrorIllegalAddress);
  return "hipErrorUnknown";
}

hipError_t hipGetDeviceCount(int *count) {
  const char *digit = getenv("HIP_CARDS");
  *count = digit ? *digit - '0' : 2;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int card) {
  *properties = (hipDeviceProp_t){.name = "Stand-in",
                                  .totalGlobalMem = 1 << 30,
                                  .sharedMemPerBlock = 65536,
                                  .maxThreadsPerBlock = 1024,
                                  .maxThreadsDim = {1024, 1024, 1024}};
  strcpy(properties->gcnArchName, cards[card].architecture);
  return hipSuccess;
}

hipError_t hipGetDevice(int *card) {
  *card = current;
  return hipSuccess;
}

hipError_t hipSetDevice(int card) {
  current = card;
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  MAY_FAIL(hipErrorUnknown);
  assert(flags == hipStreamDefault);
  *stream = &streams[current];
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  assert(stream->card == current);
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  assert(stream->card == current);
  return hipSuccess;
}

hipError_t hipMalloc(void **address, size_t bytes) {
  MAY_FAIL(hipErrorOutOfMemory);
  void *block = aligned_alloc(256, (bytes + 255) / 256 * 256);
  *address = (void *)((uintptr_t)block | CARD_BIT(current));
  ++live_blocks;
  return hipSuccess;
}

hipError_t hipFree(void *address) {
  free(follow(address));
  --live_blocks;
  return hipSuccess;
}

hipError_t hipHostMalloc(void **address, size_t bytes, unsigned flags) {
  assert(flags == hipHostMallocDefault);
  *address = malloc(bytes);
  return hipSuccess;
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t bytes,
                              hipStream_t stream) {
  memcpy(follow(to), from, bytes);
  return hipStreamSynchronize(stream);
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
  MAY_FAIL(hipErrorIllegalAddress);
  memcpy(to, follow(from), bytes);
  return hipStreamSynchronize(stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from,
                              size_t bytes, hipStream_t stream) {
  memcpy(follow(to), follow(from), bytes);
  return hipStreamSynchronize(stream);
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  const Elf64_Ehdr *header = image;
  assert(header->e_type == ET_DYN && header->e_machine == EM_AMDGPU);
  if ((header->e_flags & 0xFF) != cards[current].machine)
    return hipErrorNoBinaryForGpu;
  *module = (hipModule_t)image;
  return hipSuccess;
}

/// HIP looks for a kernel's descriptor, whose symbol ends in ".kd".
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module,
                                const char *name) {
  MAY_FAIL(hipErrorNotFound);
  char symbol[256];
  int length = snprintf(symbol, sizeof symbol, "%c%s.kd", 0, name);
  assert(memmem(module, ((Elf64_Ehdr *)module)->e_shoff, symbol, length + 1));
  *function = (hipFunction_t)module;
  return hipSuccess;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
                               hipFunction_t function) {
  assert(function);
  assert(attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ||
         attribute == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  *value = attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned groups_x,
                                 unsigned groups_y, unsigned groups_z,
                                 unsigned size_x, unsigned size_y,
                                 unsigned size_z, unsigned group_bytes,
                                 hipStream_t stream, void **parameters,
                                 void **extra) {
  MAY_FAIL(hipErrorLaunchOutOfResources);
  assert(function && !extra && stream->card == current);
  printf("card %d: (%u, %u, %u) groups of (%u, %u, %u), %u bytes\n", current,
         groups_x, groups_y, groups_z, size_x, size_y, size_z, group_bytes);
  // A memref of rank 1 is five parameters.
  float *array = (float *)follow(*(void **)parameters[1]);
  for (int64_t i = 0; i < *(int64_t *)parameters[3]; ++i)
    array[i] *= *(float *)parameters[5];
  return hipSuccess;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-*)

// A stand-in for NVIDIA's driver, which takes its names, signatures and numbers
// from the real cuda.h. It aborts on a call that breaks the API's rules.
//
// It is as late as the rules allow: queued work happens only when the stream is
// waited for. A kernel does nothing, and its launch is printed.
//
//   FAKE_CUDA_CHIPS     the cards, such as "86,90"
//   FAKE_CUDA_FAIL      "<function>:<status>", which fails every call of it
//   FAKE_CUDA_NO_POOLS  if set, there is no stream-ordered allocation

#include <cuda.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The parameters are not named as in cuda.h, which differs between versions.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

static int read_number(const char *text) { return (int)strtol(text, NULL, 10); }

#define REQUIRE(condition)                                                     \
  if (!(condition)) {                                                          \
    fprintf(stderr, "libcuda: %s breaks the rule %s\n", __func__, #condition); \
    abort();                                                                   \
  }

/// Starts a function that needs only `cuInit`.
#define BEGIN()                                                                \
  REQUIRE(is_initialized)                                                      \
  if (injected(__func__))                                                      \
  return injected(__func__)

/// Starts one that needs a current context.
#define BEGIN_IN_CONTEXT()                                                     \
  REQUIRE(depth > 0)                                                           \
  BEGIN()

enum { MEMORY = 64 << 20, MOST_SHARED = 99 << 10, MOST = 4096 };

/// The host cannot follow an address with this bit.
static const CUdeviceptr on_device = 1ULL << 62;

/// A copy, or with no source, the freeing of `bytes`.
typedef struct command {
  void *to;
  const void *from;
  size_t bytes;
} command;

struct CUctx_st {
  int chip;
  size_t bytes_used;
};
struct CUstream_st {
  CUcontext context;
  command queue[MOST];
  int length;
};
struct CUmod_st {
  char *text;
};
struct CUfunc_st {
  CUcontext context;
  const char *name;
  const char *entry;
  int static_bytes, most_dynamic_bytes;
};
struct CUlinkState_st {
  char *text;
};

static bool is_initialized;
static struct CUctx_st cards[4];
static int num_cards;
static _Thread_local CUcontext stack[4];
static _Thread_local int depth;

#define CURRENT stack[depth - 1]

static CUresult injected(const char *function) {
  const char *wish = getenv("FAKE_CUDA_FAIL");
  size_t length = strlen(function);
  if (!wish || strncmp(wish, function, length) != 0 || wish[length] != ':')
    return CUDA_SUCCESS;
  return (CUresult)read_number(wish + length + 1);
}

CUresult cuGetErrorName(CUresult status, const char **name) {
#define NAME(known)                                                            \
  case CUDA_ERROR_##known:                                                     \
    *name = "CUDA_ERROR_" #known;                                              \
    return CUDA_SUCCESS;
  switch (status) {
    NAME(INVALID_VALUE)
    NAME(OUT_OF_MEMORY)
    NAME(NO_DEVICE)
    NAME(INVALID_DEVICE)
    NAME(DEVICE_UNAVAILABLE)
    NAME(INVALID_PTX)
    NAME(UNSUPPORTED_PTX_VERSION)
    NAME(NO_BINARY_FOR_GPU)
    NAME(NOT_FOUND)
    NAME(ILLEGAL_ADDRESS)
    NAME(LAUNCH_OUT_OF_RESOURCES)
  default:
    *name = NULL;
    return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorString(CUresult status, const char **text) {
  *text = "a description";
  return CUDA_SUCCESS;
}

// Devices and contexts

CUresult cuInit(unsigned flags) {
  REQUIRE(flags == 0)
  char *chips = getenv("FAKE_CUDA_CHIPS");
  for (num_cards = 0; chips && *chips; chips += *chips == ',')
    cards[num_cards++].chip = (int)strtol(chips, &chips, 10);
  is_initialized = num_cards > 0 && !injected(__func__);
  return num_cards > 0 ? injected(__func__) : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
  *version = 12040;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  BEGIN();
  *count = num_cards;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  BEGIN();
  *device = ordinal;
  return ordinal < num_cards ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  BEGIN();
  snprintf(name, size, "Card %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  BEGIN();
  *bytes = MEMORY;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute name,
                              CUdevice device) {
  BEGIN();
  const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
      [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = cards[device].chip / 10,
      [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = cards[device].chip % 10,
      [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
      [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
      [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = 512,
      [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
      [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = MOST_SHARED,
      [CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED] =
          !getenv("FAKE_CUDA_NO_POOLS")};
  *value = values[name];
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  BEGIN();
  *context = &cards[device];
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return CUDA_SUCCESS; }

CUresult cuCtxPushCurrent(CUcontext context) {
  BEGIN();
  // Deeper than a caller's own and Kin's means that one was never popped.
  REQUIRE(depth < 2 && context >= cards && context < cards + num_cards)
  stack[depth++] = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  REQUIRE(depth > 0)
  *context = stack[--depth];
  return CUDA_SUCCESS;
}

// Streams and memory. A block's size is in the word before it.

enum { ALIGNMENT = 256 };

static void *follow(CUdeviceptr address) {
  REQUIRE(address & on_device)
  return (void *)(address & ~on_device);
}

static CUresult enqueue(CUstream stream, command work) {
  REQUIRE(stream && stream->context == CURRENT && stream->length < MOST)
  stream->queue[stream->length++] = work;
  return CUDA_SUCCESS;
}

static CUresult allocate(CUdeviceptr *address, size_t bytes) {
  REQUIRE(bytes > 0)
  if (bytes > MEMORY - CURRENT->bytes_used)
    return CUDA_ERROR_OUT_OF_MEMORY;
  CURRENT->bytes_used += bytes;
  void *start = NULL;
  REQUIRE(posix_memalign(&start, ALIGNMENT, ALIGNMENT + bytes) == 0)
  size_t *block = (size_t *)((char *)start + ALIGNMENT);
  block[-1] = bytes;
  *address = (CUdeviceptr)memset(block, 0, bytes) | on_device;
  return CUDA_SUCCESS;
}

static void release(void *block) {
  CURRENT->bytes_used -= ((size_t *)block)[-1];
  free((char *)block - ALIGNMENT);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  BEGIN_IN_CONTEXT();
  REQUIRE(flags == CU_STREAM_DEFAULT)
  *stream = calloc(1, sizeof **stream);
  (*stream)->context = CURRENT;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  free(stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  BEGIN_IN_CONTEXT();
  REQUIRE(stream && stream->context == CURRENT)
  for (command *c = stream->queue; c < stream->queue + stream->length; ++c)
    if (c->from)
      memcpy(c->to, c->from, c->bytes);
    else
      release(c->to);
  stream->length = 0;
  return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *given) {
  BEGIN();
  CUmemPoolProps expected;
  memset(&expected, 0, sizeof expected);
  expected.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  expected.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  expected.location.id = (int)(CURRENT - cards);
  REQUIRE(!getenv("FAKE_CUDA_NO_POOLS"))
  REQUIRE(memcmp(given, &expected, sizeof expected) == 0)
  *pool = (CUmemoryPool)CURRENT;
  return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute name,
                               void *value) {
  BEGIN();
  REQUIRE(name == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD && *(cuuint64_t *)value > 0)
  return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept) {
  return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes,
                                 CUmemoryPool pool, CUstream stream) {
  BEGIN_IN_CONTEXT();
  REQUIRE((CUcontext)pool == CURRENT && stream->context == CURRENT)
  return allocate(address, bytes);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  BEGIN_IN_CONTEXT();
  return enqueue(stream, (command){follow(address), NULL, 0});
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  BEGIN_IN_CONTEXT();
  return allocate(address, bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
  BEGIN_IN_CONTEXT();
  release(follow(address));
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
  BEGIN_IN_CONTEXT();
  *address = malloc(bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes,
                           CUstream stream) {
  BEGIN_IN_CONTEXT();
  return enqueue(stream, (command){follow(to), from, bytes});
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes,
                           CUstream stream) {
  BEGIN_IN_CONTEXT();
  return enqueue(stream, (command){to, follow(from), bytes});
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                           CUstream stream) {
  BEGIN_IN_CONTEXT();
  return enqueue(stream, (command){follow(to), follow(from), bytes});
}

// Modules, which are PTX

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  BEGIN_IN_CONTEXT();
  const char *target = strstr(image, ".target sm_");
  REQUIRE(target)
  int chip = read_number(target + strlen(".target sm_"));
  if (chip > CURRENT->chip) {
    REQUIRE(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
            options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
    snprintf(values[0], (size_t)values[1], "ptxas fatal: sm_%d is too new",
             chip);
    return CUDA_ERROR_INVALID_PTX;
  }
  printf("load sm_%d on card %d\n", chip, (int)(CURRENT - cards));
  *module = malloc(sizeof **module);
  (*module)->text = strdup(image);
  return CUDA_SUCCESS;
}

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values,
                      CUlinkState *link) {
  BEGIN_IN_CONTEXT();
  *link = calloc(1, sizeof **link);
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType kind, void *data,
                       size_t size, const char *name, unsigned count,
                       CUjit_option *options, void **values) {
  BEGIN_IN_CONTEXT();
  if (kind == CU_JIT_INPUT_PTX) {
    REQUIRE(strlen(data) + 1 == size)
    link->text = link->text ? link->text : strdup(data);
  } else {
    REQUIRE(kind == CU_JIT_INPUT_FATBINARY && *(unsigned *)data == 0xBA55ED50)
  }
  printf("link %s\n", kind == CU_JIT_INPUT_PTX ? "PTX" : "a fatbin");
  return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState link, void **cubin, size_t *size) {
  BEGIN_IN_CONTEXT();
  *cubin = link->text;
  *size = strlen(link->text);
  return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link) {
  free(link->text);
  free(link);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  BEGIN_IN_CONTEXT();
  char start[256];
  snprintf(start, sizeof start, ".entry %s(", name);
  const char *entry = strstr(module->text, start);
  if (!entry)
    return CUDA_ERROR_NOT_FOUND;
  *function = malloc(sizeof **function);
  **function = (struct CUfunc_st){CURRENT, strdup(name), entry, 1024, 47 << 10};
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute name,
                            CUfunction function) {
  BEGIN_IN_CONTEXT();
  bool is_size = name == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
  REQUIRE(is_size || name == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
  *value = is_size ? function->static_bytes : 768;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute name,
                            int value) {
  BEGIN_IN_CONTEXT();
  REQUIRE(name == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
  REQUIRE(value + function->static_bytes <= MOST_SHARED)
  function->most_dynamic_bytes = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z,
                        unsigned size_x, unsigned size_y, unsigned size_z,
                        unsigned bytes, CUstream stream, void **parameters,
                        void **extra) {
  BEGIN_IN_CONTEXT();
  REQUIRE(function->context == CURRENT && stream->context == CURRENT && !extra)
  REQUIRE(x > 0 && y > 0 && z > 0 && x < 1U << 31 && y < 65536 && z < 65536)
  REQUIRE(size_x * size_y * size_z <= 768 && size_z <= 64)
  REQUIRE(bytes <= (unsigned)function->most_dynamic_bytes)
  printf("launch %s groups(%u, %u, %u) size(%u, %u, %u) bytes(%u):",
         function->name, x, y, z, size_x, size_y, size_z, bytes);
  // Each parameter is read with the size that the PTX gives it.
  const char *end = strchr(function->entry, ')');
  for (const char *next = function->entry;
       (next = strstr(next + 1, ".param .")) && next < end;) {
    unsigned long long value = 0;
    memcpy(&value, *parameters++, read_number(next + strlen(".param .u")) / 8);
    printf(value >> 48 == on_device >> 48 ? " address" : " %llx", value);
  }
  printf("\n");
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

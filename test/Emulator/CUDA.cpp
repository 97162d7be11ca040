//===- CUDA.cpp - A stand-in for NVIDIA's driver --------------------------===//
//
// It takes its names, signatures and numbers from the real cuda.h, and runs PTX
// on a test device. Besides those of Card.h, it reads these variables:
//
//   FAKE_CUDA_CHIPS     the cards, such as "86,90"
//   FAKE_CUDA_VERSION   the driver's, such as 13000; by default 12040
//   FAKE_CUDA_ITEMS     the most items in a group that registers allow
//   FAKE_CUDA_NO_POOLS  if set, there is no stream-ordered allocation
//
//===----------------------------------------------------------------------===//

#include "Card.h"

#include "llvm/ADT/StringExtras.h"

#include <cstring>

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

using namespace kin::emulator;

// cuda.h names the functions and their handles.
// NOLINTBEGIN(readability-identifier-naming)

/// Starts a function that needs only `cuInit`.
#define BEGIN()                                                                \
  auto lock = lockCards();                                                     \
  REQUIRE(isInitialized);                                                      \
  if (int status = getInjectedStatus(__func__))                                \
  return CUresult(status)

/// Starts one that needs a current context.
#define BEGIN_IN_CONTEXT()                                                     \
  REQUIRE(depth > 0);                                                          \
  BEGIN()

#define CURRENT stack[depth - 1]

static constexpr int kMostShared = 99 << 10;

struct CUctx_st : Card {
  CUctx_st(StringRef chip, int ordinal) : Card(chip, 32), ordinal(ordinal) {
    llvm::to_integer(chip, capability);
  }
  int ordinal;
  int capability = 0;
};
struct CUstream_st {
  CUcontext context;
};
struct CUfunc_st {
  CUcontext context;
  /// Null for machine code, which cannot run here.
  const Kernel *kernel;
  int staticBytes, mostDynamicBytes;
};
struct CUlinkState_st {
  std::string image;
};

static bool isInitialized;
static auto &cards = *new std::deque<CUctx_st>;
static auto &functions = *new std::deque<CUfunc_st>;
static thread_local CUcontext stack[4];
static thread_local int depth;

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
    NAME(INVALID_IMAGE)
    NAME(INVALID_PTX)
    NAME(UNSUPPORTED_PTX_VERSION)
    NAME(NO_BINARY_FOR_GPU)
    NAME(NOT_FOUND)
    NAME(NOT_SUPPORTED)
    NAME(ILLEGAL_ADDRESS)
    NAME(LAUNCH_OUT_OF_RESOURCES)
  default:
    *name = nullptr;
    return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorString(CUresult status, const char **text) {
  *text = "a description";
  return CUDA_SUCCESS;
}

//===----------------------------------------------------------------------===//
// Devices and contexts
//===----------------------------------------------------------------------===//

CUresult cuInit(unsigned flags) {
  auto lock = lockCards();
  REQUIRE(flags == 0);
  if (cards.empty())
    for (StringRef chip : getList("FAKE_CUDA_CHIPS"))
      cards.emplace_back(chip, cards.size());
  int status =
      cards.empty() ? CUDA_ERROR_NO_DEVICE : getInjectedStatus(__func__);
  isInitialized = status == CUDA_SUCCESS;
  return CUresult(status);
}

CUresult cuDriverGetVersion(int *version) {
  *version = getNumber("FAKE_CUDA_VERSION", 12040);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  BEGIN();
  *count = cards.size();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  BEGIN();
  *device = ordinal;
  return size_t(ordinal) < cards.size() ? CUDA_SUCCESS
                                        : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  BEGIN();
  snprintf(name, size, "Card %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  BEGIN();
  *bytes = Card::getMemoryBytes();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute name,
                              CUdevice device) {
  BEGIN();
  llvm::DenseMap<int, int> values = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
       cards[device].capability / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
       cards[device].capability % 10},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, kMostShared},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
       getSetting("FAKE_CUDA_NO_POOLS").empty()}};
  REQUIRE(values.contains(name));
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
  REQUIRE(depth < 2 && context == &cards[context->ordinal]);
  stack[depth++] = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  REQUIRE(depth > 0);
  *context = stack[--depth];
  return CUDA_SUCCESS;
}

//===----------------------------------------------------------------------===//
// Streams and memory
//===----------------------------------------------------------------------===//

#define BEGIN_ON_STREAM()                                                      \
  REQUIRE(depth > 0 && stream && stream->context == CURRENT);                  \
  BEGIN()

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  BEGIN_IN_CONTEXT();
  REQUIRE(flags == CU_STREAM_DEFAULT);
  *stream = new CUstream_st{CURRENT};
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  delete stream;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  BEGIN();
  REQUIRE(stream);
  return stream->context->wait() ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *given) {
  BEGIN_IN_CONTEXT();
  CUmemPoolProps expected;
  std::memset(&expected, 0, sizeof expected);
  expected.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  expected.location = {CU_MEM_LOCATION_TYPE_DEVICE, CURRENT->ordinal};
  REQUIRE(getSetting("FAKE_CUDA_NO_POOLS").empty());
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): all of it is set.
  REQUIRE(std::memcmp(given, &expected, sizeof expected) == 0);
  *pool = reinterpret_cast<CUmemoryPool>(CURRENT);
  return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute name,
                               void *value) {
  BEGIN();
  REQUIRE(name == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD &&
          *static_cast<cuuint64_t *>(value) > 0);
  return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept) {
  return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes,
                                 CUmemoryPool pool, CUstream stream) {
  BEGIN_ON_STREAM();
  REQUIRE(reinterpret_cast<CUcontext>(pool) == CURRENT);
  *address = CURRENT->allocate(bytes);
  return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  BEGIN_ON_STREAM();
  CURRENT->enqueue([address, card = CURRENT] { card->release(address); });
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  BEGIN_IN_CONTEXT();
  *address = CURRENT->allocate(bytes);
  return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree(CUdeviceptr address) {
  BEGIN_IN_CONTEXT();
  CURRENT->release(address);
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute name,
                               CUdeviceptr address) {
  BEGIN();
  REQUIRE(name == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
  for (const CUctx_st &card : cards)
    if (card.owns(address)) {
      *static_cast<int *>(value) = card.ordinal;
      return CUDA_SUCCESS;
    }
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
  BEGIN_IN_CONTEXT();
  *address = std::malloc(bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes,
                           CUstream stream) {
  BEGIN_ON_STREAM();
  CURRENT->enqueueCopy(CURRENT->follow(to, bytes), from, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes,
                           CUstream stream) {
  BEGIN_ON_STREAM();
  CURRENT->enqueueCopy(to, CURRENT->follow(from, bytes), bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                           CUstream stream) {
  BEGIN_ON_STREAM();
  CURRENT->enqueueCopy(CURRENT->follow(to, bytes), CURRENT->follow(from, bytes),
                       bytes);
  return CUDA_SUCCESS;
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

static constexpr StringRef kMachineCode = "\177ELF";

/// The highest number that follows `prefix`, without its point: 84 for "8.4".
static int findHighest(StringRef ptx, StringRef prefix) {
  int highest = 0;
  for (StringRef rest : llvm::drop_begin(llvm::split(ptx, prefix))) {
    int whole = 0, tenths = 0;
    rest.consumeInteger(10, whole);
    if (rest.consume_front(".") && !rest.consumeInteger(10, tenths))
      whole = whole * 10 + tenths;
    highest = std::max(highest, whole);
  }
  return highest;
}

/// The latest PTX that the driver reads: 84 for CUDA 12.4, and 90 for 13.0.
static int getLatestPTX() {
  int version = 0;
  cuDriverGetVersion(&version);
  int major = version / 1000, minor = version % 1000 / 10;
  return (major - 4) * 10 + minor - (major == 12 && minor > 5);
}

/// What `ptxas` would say of it.
static llvm::Error checkParameters(const Program &program) {
  uint64_t most = findHighest(program.text, ".version ") >= 81 ? 32764 : 4352;
  for (const Function &function : program.functions)
    if (function.isKernel && !function.parameters.empty() &&
        function.parameters.back().offset + function.parameters.back().size >
            most)
      return llvm::createStringError(function.name +
                                     " uses too much parameter space");
  return llvm::Error::success();
}

/// A module is a `Program`, or for machine code its context.
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  BEGIN_IN_CONTEXT();
  REQUIRE(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
          options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  auto refuse = [&](CUresult status, const llvm::Twine &reason) {
    snprintf(static_cast<char *>(values[0]),
             reinterpret_cast<size_t>(values[1]), "%s", reason.str().c_str());
    return status;
  };
  std::string text = plantFault(static_cast<const char *>(image));
  if (text.starts_with(kMachineCode)) {
    // Machine code from CUDA 13 needs a driver of that major version.
    if (getLatestPTX() < 90)
      return CUDA_ERROR_INVALID_IMAGE;
    trace("load machine code on card " + llvm::Twine(CURRENT->ordinal));
    *module = reinterpret_cast<CUmodule>(CURRENT);
    return CUDA_SUCCESS;
  }
  if (int version = findHighest(text, ".version "); version > getLatestPTX())
    return refuse(CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
                  "ptxas fatal: the .version is too new");
  int chip = findHighest(text, ".target sm_");
  REQUIRE(chip > 0);
  if (chip > CURRENT->capability)
    return refuse(CUDA_ERROR_INVALID_PTX,
                  "ptxas fatal: sm_" + llvm::Twine(chip) + " is too new");
  llvm::Expected<const Program *> program = CURRENT->load(text);
  if (llvm::Error error =
          program ? checkParameters(**program) : program.takeError())
    return refuse(CUDA_ERROR_INVALID_PTX, toString(std::move(error)));
  trace("load sm_" + llvm::Twine(chip) + " on card " +
        llvm::Twine(CURRENT->ordinal));
  *module = reinterpret_cast<CUmodule>(const_cast<Program *>(*program));
  return CUDA_SUCCESS;
}

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values,
                      CUlinkState *link) {
  BEGIN_IN_CONTEXT();
  *link = new CUlinkState_st;
  return CUDA_SUCCESS;
}

/// PTX is linked by joining the texts.
CUresult cuLinkAddData(CUlinkState link, CUjitInputType kind, void *data,
                       size_t size, const char *name, unsigned count,
                       CUjit_option *options, void **values) {
  BEGIN_IN_CONTEXT();
  if (kind == CU_JIT_INPUT_PTX) {
    REQUIRE(std::strlen(static_cast<char *>(data)) + 1 == size);
    link->image += static_cast<char *>(data);
  } else {
    REQUIRE(kind == CU_JIT_INPUT_FATBINARY &&
            *static_cast<unsigned *>(data) == 0xBA55ED50);
    link->image.insert(0, kMachineCode);
  }
  trace(kind == CU_JIT_INPUT_PTX ? "link PTX" : "link a fatbin");
  return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState link, void **cubin, size_t *size) {
  BEGIN_IN_CONTEXT();
  *cubin = link->image.data();
  *size = link->image.size();
  return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link) {
  delete link;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  BEGIN_IN_CONTEXT();
  const Kernel *kernel = nullptr;
  int bytes = 0;
  if (module != reinterpret_cast<CUmodule>(CURRENT)) {
    kernel = CURRENT->find(*reinterpret_cast<Program *>(module), name);
    if (!kernel)
      return CUDA_ERROR_NOT_FOUND;
    bytes = kernel->program.countSharedBytes(kernel->function);
  }
  REQUIRE(bytes <= 48 << 10);
  *function = &functions.emplace_back(
      CUfunc_st{CURRENT, kernel, bytes, (48 << 10) - bytes});
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute name,
                            CUfunction function) {
  BEGIN_IN_CONTEXT();
  bool isSize = name == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
  REQUIRE(isSize || name == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  unsigned items =
      function->kernel ? function->kernel->function.maxGroupItems : 1024;
  *value = isSize ? function->staticBytes
                  : std::min(items, getNumber("FAKE_CUDA_ITEMS", items));
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute name,
                            int value) {
  BEGIN_IN_CONTEXT();
  REQUIRE(name == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  REQUIRE(value + function->staticBytes <= kMostShared);
  function->mostDynamicBytes = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z,
                        unsigned sizeX, unsigned sizeY, unsigned sizeZ,
                        unsigned bytes, CUstream stream, void **parameters,
                        void **extra) {
  BEGIN_ON_STREAM();
  REQUIRE(function->context == CURRENT && !extra);
  REQUIRE(x < 1U << 31 && y < 65536 && z < 65536 && sizeZ <= 64);
  REQUIRE(bytes <= unsigned(function->mostDynamicBytes));
  if (!function->kernel)
    return CUDA_ERROR_NOT_SUPPORTED;
  CURRENT->enqueueLaunch(*function->kernel, {x, y, z}, {sizeX, sizeY, sizeZ},
                         bytes, parameters);
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-identifier-naming)

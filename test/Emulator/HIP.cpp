//===- HIP.cpp - A stand-in for AMD's HIP runtime -------------------------===//
//
// It is compiled against the real header, and runs code on a test device, with
// waves of 64 for gfx9 and of 32 after it. Besides the variables of Card.h, it
// reads FAKE_HIP_CHIPS, the cards, such as "gfx90a:xnack-,gfx1100".
//
//===----------------------------------------------------------------------===//

#include "AMDGPU.h"
#include "Backend/ROCDL/Driver/API.h"
#include "Card.h"

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
// NOLINTNEXTLINE
#define hipDeviceProp_t hipDeviceProp_tR0000
#endif
#pragma GCC visibility pop

using namespace kin::emulator;

#define SAME_FIELD(ours, theirs)                                               \
  static_assert(offsetof(kinrt_hip_properties, ours) ==                        \
                    offsetof(hipDeviceProp_t, theirs) &&                       \
                sizeof(kinrt_hip_properties::ours) ==                          \
                    sizeof(hipDeviceProp_t::theirs))
SAME_FIELD(name, name);
SAME_FIELD(memory_bytes, totalGlobalMem);
SAME_FIELD(max_group_bytes, sharedMemPerBlock);
SAME_FIELD(max_group_items, maxThreadsPerBlock);
SAME_FIELD(max_group_size, maxThreadsDim);
SAME_FIELD(architecture, gcnArchName);
static_assert(sizeof(kinrt_hip_properties) >= sizeof(hipDeviceProp_t));
static_assert(int(KINRT_STREAM_OUT_OF_MEMORY) == hipErrorOutOfMemory);

#define BEGIN()                                                                \
  auto lock = lockCards();                                                     \
  if (int status = getInjectedStatus(__func__))                                \
  return hipError_t(status)

#define BEGIN_ON_STREAM()                                                      \
  REQUIRE(reinterpret_cast<Card *>(stream) == &cards[current]);                \
  BEGIN()

static constexpr unsigned kMostShared = 64 << 10;

static auto &cards = *new std::deque<Card>;
static thread_local int current;

__attribute__((destructor)) static void checkAtExit() {
  REQUIRE(current == 0);
  for (const Card &card : cards)
    if (card.countBlocks() > 0)
      trace("blocks are left on " + card.chip);
}

static uint64_t toAddress(const void *pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

hipError_t hipInit(unsigned flags) {
  BEGIN();
  REQUIRE(flags == 0);
  if (cards.empty())
    for (StringRef chip : getList("FAKE_HIP_CHIPS"))
      cards.emplace_back(chip, chip.starts_with("gfx9") ? 64 : 32);
  return hipSuccess;
}

const char *hipGetErrorName(hipError_t status) {
#define NAME(name)                                                             \
  if (status == (name))                                                        \
  return #name
  NAME(hipErrorNoDevice);
  NAME(hipErrorInvalidImage);
  NAME(hipErrorNoBinaryForGpu);
  NAME(hipErrorNotFound);
  NAME(hipErrorLaunchOutOfResources);
  NAME(hipErrorIllegalAddress);
  return "hipErrorUnknown";
}

hipError_t hipGetDeviceCount(int *count) {
  *count = cards.size();
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int card) {
  *properties = {};
  properties->totalGlobalMem = Card::getMemoryBytes();
  properties->sharedMemPerBlock = kMostShared;
  properties->maxThreadsPerBlock = 1024;
  llvm::fill(properties->maxThreadsDim, 1024);
  llvm::copy(StringRef("Stand-in"), properties->name);
  llvm::copy(cards[card].chip, properties->gcnArchName);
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

//===----------------------------------------------------------------------===//
// Streams and memory
//===----------------------------------------------------------------------===//

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  BEGIN();
  REQUIRE(flags == hipStreamDefault);
  *stream = reinterpret_cast<hipStream_t>(&cards[current]);
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  BEGIN_ON_STREAM();
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  BEGIN_ON_STREAM();
  // So ROCm 5 does after a kernel's bad access.
  if (!cards[current].wait())
    std::abort();
  return hipSuccess;
}

hipError_t hipMalloc(void **address, size_t bytes) {
  BEGIN();
  *address = llvm::bit_cast<void *>(cards[current].allocate(bytes));
  return *address ? hipSuccess : hipErrorOutOfMemory;
}

hipError_t hipFree(void *address) {
  BEGIN();
  cards[current].release(toAddress(address));
  return hipSuccess;
}

hipError_t hipHostMalloc(void **address, size_t bytes, unsigned flags) {
  REQUIRE(flags == hipHostMallocDefault);
  *address = std::malloc(bytes);
  return hipSuccess;
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t bytes,
                              hipStream_t stream) {
  BEGIN_ON_STREAM();
  Card &card = cards[current];
  card.enqueueCopy(card.follow(toAddress(to), bytes), from, bytes);
  return hipSuccess;
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
  BEGIN_ON_STREAM();
  Card &card = cards[current];
  card.enqueueCopy(to, card.follow(toAddress(from), bytes), bytes);
  return hipSuccess;
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from,
                              size_t bytes, hipStream_t stream) {
  BEGIN_ON_STREAM();
  Card &card = cards[current];
  card.enqueueCopy(card.follow(toAddress(to), bytes),
                   card.follow(toAddress(from), bytes), bytes);
  return hipSuccess;
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  BEGIN();
  Card &card = cards[current];
  llvm::Expected<CodeObject> code = readCodeObject(image);
  if (code && code->chip != StringRef(card.chip).split(':').first)
    return hipErrorNoBinaryForGpu;
  llvm::Expected<const Program *> program =
      code ? card.load(plantFault(code->ptx)) : code.takeError();
  if (!program) {
    llvm::errs() << "stand-in: " << toString(program.takeError()) << "\n";
    return hipErrorInvalidImage;
  }
  trace("load " + code->chip + " on card " + llvm::Twine(current));
  *module = reinterpret_cast<hipModule_t>(const_cast<Program *>(*program));
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module,
                                const char *name) {
  BEGIN();
  const Kernel *kernel =
      cards[current].find(*reinterpret_cast<Program *>(module), spell(name));
  *function = reinterpret_cast<hipFunction_t>(const_cast<Kernel *>(kernel));
  return kernel ? hipSuccess : hipErrorNotFound;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute name,
                               hipFunction_t function) {
  const auto &kernel = *reinterpret_cast<Kernel *>(function);
  bool isSize = name == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
  REQUIRE(isSize || name == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  *value = isSize ? kernel.program.countSharedBytes(kernel.function)
                  : kernel.function.maxGroupItems;
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y,
                                 unsigned z, unsigned sizeX, unsigned sizeY,
                                 unsigned sizeZ, unsigned bytes,
                                 hipStream_t stream, void **parameters,
                                 void **extra) {
  BEGIN_ON_STREAM();
  const auto &kernel = *reinterpret_cast<Kernel *>(function);
  REQUIRE(!extra && uint64_t(x) * sizeX <= UINT32_MAX);
  REQUIRE(bytes + kernel.program.countSharedBytes(kernel.function) <=
          kMostShared);
  cards[current].enqueueLaunch(kernel, {x, y, z}, {sizeX, sizeY, sizeZ}, bytes,
                               parameters);
  return hipSuccess;
}

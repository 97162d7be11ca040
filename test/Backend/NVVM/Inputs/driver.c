// Calls the driver directly, over the stand-in with two cards.

#include "Runtime/Devices/Driver.h"

#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const kin_driver kinrt_nvvm_driver;
static const kin_driver *const driver = &kinrt_nvvm_driver;
static kin_error error;

#define CHECK(condition)                                                       \
  if (!(condition)) {                                                          \
    printf("line %d: %s\n%s\n", __LINE__, #condition, error.message);          \
    exit(1);                                                                   \
  }

/// `call` fails with `text` while `function` does, and works afterwards.
#define CHECK_FAILS(function, call, text)                                      \
  setenv("FAKE_GPU_FAIL", function, 1);                                        \
  CHECK(!(call) && strstr(error.message, text))                                \
  unsetenv("FAKE_GPU_FAIL");                                                   \
  CHECK(call)

static void test_devices(void) {
  int32_t count = 0;
  CHECK_FAILS("cuInit:100", driver->load(&count, &error), "NO_DEVICE")
  CHECK(count == 2)
  kin_device_info info;
  CHECK_FAILS("cuDeviceGetAttribute:9999", driver->describe(1, &info, &error),
              "CUDA error 9999")
  CHECK(!strcmp(info.name, "Card 1") && !strcmp(info.chip, "sm_120"))
  CHECK(info.memory_bytes == 64 << 20 && info.max_group_bytes == 99 << 10)
  CHECK(info.max_group_items == 1024 && info.max_group_size[0] == 1024)
  CHECK(info.max_group_size[1] == 1024 && info.max_group_size[2] == 64)
  void *context = NULL;
  CHECK(!driver->open(2, &context, &error))
}

/// The host's memory may change as soon as a copy returns, whatever its size,
/// and however many copies are queued.
static void *test_copies(void *context) {
  enum { TOTAL = 12 << 20 };
  char *host = malloc(TOTAL);
  void *first = NULL;
  void *second = NULL;
  CHECK(driver->allocate(context, TOTAL, &first, &error))
  CHECK(driver->allocate(context, TOTAL, &second, &error))
  for (int size = 12 << 10; size <= TOTAL; size *= 32) {
    for (int start = 0; start < TOTAL; start += size) {
      memset(host, start / size + size / 4099, size);
      CHECK(driver->copy(context, KIN_TO_DEVICE, (char *)first + start, host,
                         size, &error))
      memset(host, 0, size);
    }
    CHECK(
        driver->copy(context, KIN_WITHIN_DEVICE, second, first, TOTAL, &error))
    CHECK(driver->copy(context, KIN_TO_HOST, host, second, TOTAL, &error))
    for (int i = 0; i < TOTAL; i += 1023)
      CHECK(host[i] == (char)(i / size + size / 4099))
  }
  CHECK(driver->release(context, first, &error))
  CHECK(driver->release(context, second, &error))
  free(host);
  return NULL;
}

static void test_memory(void *context) {
  // Each fits only once the one before is truly freed.
  void *block = NULL;
  for (int round = 0; round < 3; ++round) {
    CHECK(driver->allocate(context, 40 << 20, &block, &error))
    CHECK(driver->release(context, block, &error))
  }
  CHECK(!driver->allocate(context, 65 << 20, &block, &error))
  CHECK(error.code == KIN_ERROR_OUT_OF_MEMORY)
  CHECK_FAILS("cuStreamSynchronize:700", driver->wait(context, &error),
              "CUDA_ERROR_ILLEGAL_ADDRESS")
  CHECK_FAILS("cuCtxPushCurrent_v2:1", driver->wait(context, &error),
              "CUDA_ERROR_INVALID_VALUE")
}

static void test_kernels(void *context) {
  enum { MANY = 100 };
  char text[4096] = ".target sm_80\n.entry a$2eb(";
  for (int i = 0; i < MANY; ++i)
    strcat(text, i % 2 ? ".param .u8 p, " : ".param .u32 p, ");
  strcat(text, ") { .shared .b8 s[1024]; .reg .b32 r; mov.b32 r, s; }");
  kin_program program = {text, strlen(text), .hardware = "sm_80"};
  void *built = NULL;
  CHECK_FAILS("cuModuleLoadDataEx:222",
              driver->build(context, &program, &built, &error),
              "update NVIDIA's driver")

  void *function = NULL;
  kin_kernel_limits limits;
  CHECK(!driver->find(context, built, "c", &function, &limits, &error))
  CHECK(strstr(error.message, "cannot load @c: CUDA_ERROR_NOT_FOUND"))
  CHECK(driver->find(context, built, "a.b", &function, &limits, &error))
  CHECK(limits.max_group_items == 768 && limits.static_group_bytes == 1024)

  uint64_t arguments[MANY];
  for (int i = 0; i < MANY; ++i)
    arguments[i] = 0x700000100 + i;
  kin_kernel kernel = {&program, "a.b", NULL, MANY, 0};
  kin_grid grid = {{1, 2, 3}, {4, 5, 6}, 98 << 10};
#define LAUNCH                                                                 \
  driver->launch(context, function, &kernel, &grid, arguments, &error)
  CHECK_FAILS("cuLaunchKernel:701", LAUNCH, "cannot launch @a.b: ")
  grid.groups[0] = (1LL << 32) + 1;
  CHECK(!LAUNCH && strstr(error.message, "4294967297 groups along x"))
}

int main(void) {
  test_devices();

  // The caller's own context is current throughout, and is so afterwards.
  CUcontext own = NULL;
  CUcontext found = NULL;
  cuDevicePrimaryCtxRetain(&own, 0);
  cuCtxPushCurrent(own);
  void *context = NULL;
  CHECK_FAILS("cuStreamCreate:46", driver->open(1, &context, &error),
              "cannot open the device: CUDA_ERROR_DEVICE_UNAVAILABLE")
  pthread_t thread;
  pthread_create(&thread, NULL, test_copies, context);
  pthread_join(thread, NULL);
  test_memory(context);
  test_kernels(context);
  CHECK(cuCtxPopCurrent(&found) == CUDA_SUCCESS && found == own)

  // Copies work with no pinned memory too.
  setenv("FAKE_GPU_FAIL", "cuMemHostAlloc:2", 1);
  CHECK(driver->open(0, &context, &error))
  test_copies(context);
  return 0;
}

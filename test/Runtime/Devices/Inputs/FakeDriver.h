//===- FakeDriver.h - Two devices in the host's memory ------------*- C -*-===//
//
// It takes the place of the OpenCL driver in the program that includes it. Its
// addresses cannot be followed, and a kernel is a function of the test's.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_TEST_RUNTIME_DEVICES_INPUTS_FAKEDRIVER_H
#define KIN_TEST_RUNTIME_DEVICES_INPUTS_FAKEDRIVER_H

#include "Runtime/Devices/Driver.h"
#include "Test.h"

enum { FAKE_MEMORY = 1 << 24 };

static struct {
  bool is_missing;
  /// The name of the one function that is to fail next, or null.
  const char *failing;
  _Atomic int64_t num_allocations, num_blocks, num_builds, num_copies,
      num_waits;
  /// The runtime keeps its records for good, at addresses that a leak checker
  /// cannot follow.
  void *recent[16];
} fake;

/// What a `kin_program`'s image points to.
typedef struct fake_program {
  void (*kernel)(const uint64_t *arguments);
} fake_program;

/// Between a device's address and the host's.
static inline void *fake_flip(const void *address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the point is to hide it.
  return (void *)((uintptr_t)address ^ ((uintptr_t)1 << 62));
}

static inline bool fake_works(const char *function, kin_error *error) {
  if (!fake.failing || strcmp(fake.failing, function) != 0)
    return true;
  fake.failing = NULL;
  return kin_driver_fail(error, KIN_ERROR_DEVICE, "%s failed", function);
}

static inline bool fake_load(int32_t *count, kin_error *error) {
  *count = 2;
  return !fake.is_missing ||
         kin_driver_fail(error, KIN_ERROR_DEVICE, "no driver");
}

static inline bool fake_describe(int32_t ordinal, kin_device_info *info,
                                 kin_error *error) {
  *info = (kin_device_info){.name = "fake",
                            .capabilities = KIN_DEVICE_F16,
                            .max_group_items = 256,
                            .max_group_size = {256, 256, 4},
                            .max_group_bytes = 1024};
  return true;
}

static inline bool fake_open(int32_t ordinal, void **context,
                             kin_error *error) {
  return fake_works("open", error);
}

static inline bool fake_allocate(void *context, int64_t bytes, void **address,
                                 kin_error *error) {
  EXPECT(bytes > 0);
  if (bytes > FAKE_MEMORY)
    return kin_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY, "too large");
  void *block = calloc(bytes, 1);
  fake.recent[fake.num_allocations++ % LENGTH(fake.recent)] = block;
  *address = fake_flip(block);
  ++fake.num_blocks;
  return true;
}

static inline bool fake_release(void *context, void *address,
                                kin_error *error) {
  free(fake_flip(address));
  --fake.num_blocks;
  return true;
}

static inline bool fake_copy(void *context, kin_direction direction, void *to,
                             const void *from, int64_t bytes,
                             kin_error *error) {
  EXPECT(bytes > 0);
  if (!fake_works("copy", error))
    return false;
  ++fake.num_copies;
  memcpy(direction == KIN_TO_HOST ? to : fake_flip(to),
         direction == KIN_TO_DEVICE ? from : fake_flip(from), bytes);
  return true;
}

static inline bool fake_build(void *context, const kin_program *program,
                              void **built, kin_error *error) {
  *built = (void *)program->image;
  ++fake.num_builds;
  return fake_works("build", error);
}

static inline bool fake_find(void *context, void *built, const char *name,
                             void **function, kin_kernel_limits *limits,
                             kin_error *error) {
  *function = built;
  *limits = (kin_kernel_limits){128, 24};
  return true;
}

static inline bool fake_launch(void *context, void *function,
                               const kin_kernel *kernel, const kin_grid *grid,
                               const uint64_t *arguments, kin_error *error) {
  ((fake_program *)function)->kernel(arguments);
  return true;
}

static inline bool fake_wait(void *context, kin_error *error) {
  ++fake.num_waits;
  return fake_works("wait", error);
}

const kin_driver kinrt_spirv_driver = {.version = KIN_DRIVER_VERSION,
                                       .name = "fake",
                                       .allocate = fake_allocate,
                                       .release = fake_release,
                                       .copy = fake_copy,
                                       .wait = fake_wait,
                                       .load = fake_load,
                                       .describe = fake_describe,
                                       .open = fake_open,
                                       .build = fake_build,
                                       .find = fake_find,
                                       .launch = fake_launch};

#endif // KIN_TEST_RUNTIME_DEVICES_INPUTS_FAKEDRIVER_H

//===- devices.c - What the runtime does for every driver -----------------===//

// RUN: %plain/devices
// RUN: %tsan/devices
// RUN: %asan/devices

#include "Inputs/FakeDriver.h"

static const kin_device_id first = {"fake", 0}, second = {"fake", 1};
static const kin_location here = {"here.mlir", 1, 2},
                          there = {"there.mlir", 3, 4};

/// Runs `function` as a call, which must fail with `message`.
static kin_error expect_failure(void (*function)(void *), const void *argument,
                                const char *message) {
  kin_error error;
  EXPECT(kin_call(function, (void *)argument, &error) != KIN_OK);
  EXPECT_TEXT(error.message, message);
  return error;
}

static void expect_success(void (*function)(void *), const void *argument) {
  EXPECT_EQ(kin_call(function, (void *)argument, NULL), KIN_OK);
}

//===----------------------------------------------------------------------===//
// Opening and allocating
//===----------------------------------------------------------------------===//

static void allocate_and_free(void *device) {
  kin_device_free(device, kin_device_alloc(device, 0, &here), &here);
}

static void allocate_too_much(void *unused) {
  for (int i = 0; i < 20; ++i)
    kin_device_alloc(i % 2 ? &first : &second, 8, &here);
  kin_device_alloc(&first, FAKE_MEMORY + 1, &there);
}

static void test_memory(void) {
  fake.is_missing = true;
  EXPECT_EQ(
      expect_failure(allocate_and_free, &first, "no driver").location.line, 1);
  fake.is_missing = false;
  fake.failing = "open";
  expect_failure(allocate_and_free, &first, "open failed");
  expect_success(allocate_and_free, &first);
  expect_failure(
      allocate_and_free, &(kin_device_id){"fake", 2},
      "there is no fake device number 2: this machine has 2, numbered from 0");
  expect_failure(allocate_and_free, &(kin_device_id){"other", 0},
                 "cannot load the driver 'other': other: cannot open shared "
                 "object file: No such file or directory");
  EXPECT_EQ(expect_failure(allocate_too_much, NULL, "too large").code,
            KIN_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(fake.num_blocks, 0);
}

static void test_fork(void) {
  pid_t child = fork();
  if (child == 0) {
    expect_failure(allocate_and_free, &first,
                   "the fake driver was used before this process was forked, "
                   "and cannot be used after; start the process afresh");
    _exit(0);
  }
  expect_exit(child, 0);
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

enum { RANK = 3, ELEMENTS = 1 << 16 };

typedef struct layout {
  int64_t offset;
  int64_t strides[RANK];
} layout;

/// Distinct elements, in any order of dimensions, with gaps small and large.
static layout make_layout(const int64_t *sizes) {
  layout made = {0};
  int64_t stride = 1, start = random_in(0, RANK - 1);
  for (int64_t i = 0; i < RANK; ++i) {
    int64_t d = (start + i) % RANK;
    stride *= one_in(3) ? 2 : 1;
    if (i == RANK - 1 && one_in(4))
      stride = ELEMENTS / 5;
    made.strides[d] = one_in(4) ? -stride : stride;
    if (made.strides[d] < 0 && sizes[d] > 0)
      made.offset += (sizes[d] - 1) * stride;
    stride *= sizes[d] + (sizes[d] == 0);
  }
  return made;
}

static int64_t locate(const layout *view, const int64_t *sizes, int64_t index) {
  int64_t position = view->offset;
  for (int64_t d = 0; d < RANK; index /= sizes[d++])
    position += (index % sizes[d]) * view->strides[d];
  return position;
}

static void copy_at_random(void *unused) {
  // The last pair is one block, so its views may overlap.
  const kin_device_id *pairs[][2] = {{&first, NULL},
                                     {NULL, &first},
                                     {&first, &second},
                                     {&first, &first},
                                     {&first, &first}};
  int64_t pair = random_in(0, LENGTH(pairs) - 1), sizes[RANK], count = 1;
  for (int64_t d = 0; d < RANK; ++d)
    count *= sizes[d] = one_in(40) ? 0 : random_in(1, 4);

  static int32_t host[ELEMENTS], expected[ELEMENTS];
  int32_t *blocks[2], *contents[2];
  layout layouts[2];
  kin_device_view views[2];
  for (int side = 0; side < 2; ++side) {
    const kin_device_id *device = pairs[pair][side];
    blocks[side] = host;
    if (device)
      blocks[side] = side == 1 && pair == 4
                         ? blocks[0]
                         : kin_device_alloc(device, sizeof host, &here);
    contents[side] = device ? fake_flip(blocks[side]) : host;
    for (int32_t i = 0; i < ELEMENTS; ++i)
      contents[side][i] = (2 * i) + side;
    layouts[side] = make_layout(sizes);
    views[side] = (kin_device_view){device, blocks[side] + layouts[side].offset,
                                    layouts[side].strides};
  }
  memcpy(expected, contents[0], sizeof expected);
  for (int64_t i = 0; i < count; ++i)
    expected[locate(&layouts[0], sizes, i)] =
        contents[1][locate(&layouts[1], sizes, i)];

  kin_device_copy(&views[0], &views[1], RANK, sizes, sizeof *host, &here);
  EXPECT(memcmp(expected, contents[0], sizeof expected) == 0);
  for (int side = 0; side < (pair == 4 ? 1 : 2); ++side)
    if (views[side].device)
      kin_device_free(views[side].device, blocks[side], &here);
}

/// A reversed and transposed view still fills its span.
static void copy_dense(void *unused) {
  int32_t host[6] = {0};
  int32_t *block = kin_device_alloc(&first, sizeof host, &here);
  const int64_t sizes[] = {2, 3}, strides[] = {-1, 2};
  int64_t before = fake.num_copies;
  kin_device_copy(&(kin_device_view){&first, block + 1, strides},
                  &(kin_device_view){NULL, host + 1, strides}, 2, sizes,
                  sizeof *host, &here);
  EXPECT_EQ(fake.num_copies - before, 1);
  kin_device_free(&first, block, &here);
}

static void test_copies(void) {
  for (int64_t seed = 0; seed < num_cases(1000); ++seed) {
    seed_random(seed);
    expect_success(copy_at_random, NULL);
  }
  expect_success(copy_dense, NULL);
}

//===----------------------------------------------------------------------===//
// Launches and their checks
//===----------------------------------------------------------------------===//

/// Fails check 1 at the index and with the value given, if it has a record.
static void fail_on_device(const uint64_t *arguments) {
  void *address = NULL;
  memcpy((void *)&address, arguments, sizeof address);
  if (!address)
    return;
  uint64_t *words = fake_flip(address),
           tag = arguments[1] << KIN_RECORD_PAYLOAD_BITS;
  EXPECT(words[0] == UINT64_MAX);
  words[0] = tag | 1;
  for (int part = 0; part < KIN_RECORD_VALUE_WORDS; ++part)
    words[1 + part] =
        tag | ((arguments[2] >> (part * KIN_RECORD_PAYLOAD_BITS)) &
               ((1 << KIN_RECORD_PAYLOAD_BITS) - 1));
}

static const fake_program image = {fail_on_device};
static const kin_program program = {
    .image = &image, .digest = {1}, .hardware = "spirv"};
static const kin_kernel kernel = {.program = &program, .name = "k"};
static const kin_grid small = {{1, 1, 1}, {1, 1, 1}, 0};
static const kin_check checks[] = {{KIN_ERROR_SHAPE, "other", &here},
                                   {KIN_ERROR_RANGE, "got {0}", &there}};

static void launch(void *grid) {
  kin_device_launch(&first, &kernel, grid, (uint64_t[]){0}, &here);
}

static void launch_f64(void *unused) {
  kin_program wide = {
      .digest = {2}, .hardware = "spirv", .needs = KIN_DEVICE_F64};
  kin_device_launch(&first, &(kin_kernel){.program = &wide}, &small, NULL,
                    &here);
}

static void test_launches(void) {
  expect_success(launch, &(kin_grid){{1, 0, 1}, {1 << 20, 1, 1}, 0});
  EXPECT_EQ(fake.num_builds, 0);
  fake.failing = "build";
  expect_failure(launch, &small, "build failed");
  int64_t waits = fake.num_waits;
  expect_success(launch, &small);
  expect_success(launch, &(kin_grid){{1, 1, 1}, {32, 1, 4}, 1000});
  EXPECT_EQ(fake.num_builds, 2);
  EXPECT_EQ(fake.num_waits - waits, 2);
  fake.failing = "wait";
  EXPECT_EQ(expect_failure(launch, &small, "wait failed").location.line, 1);

  expect_failure(
      launch, &(kin_grid){{1, 1, 1}, {16, 16, 1}, 0},
      "a group of 256 work items is too large for the device 'fake', "
      "which allows 128 for this kernel; use a smaller local size");
  expect_failure(launch, &(kin_grid){{1, 1, 1}, {1, 1, 8}, 0},
                 "a local size of 8 is too large for the device 'fake', which "
                 "allows 4 along z; use a smaller one");
  expect_failure(
      launch, &(kin_grid){{1, 1, 1}, {1, 1, 1}, 1001},
      "1025 bytes of group memory are too much for the device 'fake', "
      "which has 1024; use smaller arrays");
  expect_failure(launch_f64, NULL,
                 "the code for spirv needs f64, which the device 'fake' lacks; "
                 "compile for a kin.target with {f64 = false} to see where");
}

/// Makes many launches, which fail from number `*first_failing` on, and then
/// fails on the host.
static void launch_checked(void *first_failing) {
  int64_t failing = *(int64_t *)first_failing;
  for (int64_t i = 0; i < 200 && *kin_status() == KIN_OK; ++i) {
    void *record = kin_device_record(&first, checks, LENGTH(checks), &here);
    uint64_t arguments[] = {i >= failing ? (uintptr_t)record : 0, i,
                            INT64_MIN + i};
    if (record)
      kin_device_launch(&first, &kernel, &small, arguments, &here);
  }
  if (*kin_status() == KIN_OK)
    kin_fail(KIN_ERROR_ASSERTION, &here, "the host's", NULL, 0);
}

/// Each call hears of its own first failure, and of nobody else's.
static void *check_failures(void *unused) {
  for (int64_t failing = 0; failing < 200; failing += 33) {
    char message[64];
    (void)snprintf(message, sizeof message, "got %" PRId64,
                   INT64_MIN + failing);
    kin_error error = expect_failure(launch_checked, &failing, message);
    EXPECT_EQ(error.code, KIN_ERROR_RANGE);
    EXPECT_EQ(error.location.line, 3);
    EXPECT(error.has_index);
    EXPECT_EQ(error.index, failing);
    expect_failure(launch_checked, &(int64_t){200}, "the host's");
  }
  return NULL;
}

int main(void) {
  start_watchdog();
  test_memory();
  test_fork();
  test_copies();
  test_launches();
  run_on_threads(4, check_failures, NULL);
}

//===- calls.c - Errors, calls and memory ---------------------------------===//

// RUN: %plain/calls
// RUN: %tsan/calls
// RUN: %asan/calls

#include "Test.h"

#include <malloc.h>

static const kin_location here = {"a.mlir", 4, 9};

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

static void succeed(void *unused) { EXPECT_EQ(*kin_status(), KIN_OK); }

static void fail_with(void *message) {
  static const int64_t values[] = {7, INT64_MIN};
  kin_fail(KIN_ERROR_RANGE, &here, message, values, LENGTH(values));
  EXPECT_EQ(*kin_status(), KIN_ERROR_RANGE);
}

static void reports_a_failure(void) {
  kin_error error;
  EXPECT_EQ(kin_call(fail_with, "{1} {0}{0} {2} {a} {{0}} {0", &error),
            KIN_ERROR_RANGE);
  EXPECT_TEXT(error.message, "-9223372036854775808 77 {2} {a} {7} {0");
  EXPECT_EQ(error.code, KIN_ERROR_RANGE);
  EXPECT(!error.has_index);
  EXPECT_TEXT(error.location.file, "a.mlir");
  EXPECT(error.location.line == 4 && error.location.column == 9);
  EXPECT_EQ(*kin_status(), KIN_OK);

  EXPECT_EQ(kin_call(fail_with, "dropped", NULL), KIN_ERROR_RANGE);
  strcpy(error.message, "untouched");
  EXPECT_EQ(kin_call(succeed, NULL, &error), KIN_OK);
  EXPECT_TEXT(error.message, "untouched");
}

/// Checks the end of the message made from `padding` letters and `tail`.
static void expect_ending(size_t padding, const char *tail, const char *end) {
  char message[2 * KIN_MESSAGE_CAPACITY];
  memset(message, 'x', padding);
  memcpy(message + padding, tail, strlen(tail) + 1);
  kin_error error;
  kin_call(fail_with, message, &error);
  EXPECT_TEXT(error.message + KIN_MESSAGE_CAPACITY - 1 - strlen(end), end);
}

static void shortens_long_messages(void) {
  expect_ending(1020, "ab{0}", "xab7");
  expect_ending(1020, "abcd", "x...");
  expect_ending(1015, "{1} and {0}", "x-9223...");
  expect_ending(1019, "\u20AC\u20AC", "x....");
}

static void contain_failure(void *unused) {
  kin_error error;
  EXPECT_EQ(kin_call(fail_with, "inner", &error), KIN_ERROR_RANGE);
  EXPECT_TEXT(error.message, "inner");
}

static void call_while_failing(void *unused) {
  kin_fail(KIN_ERROR_OVERFLOW, NULL, "outer", NULL, 0);
  EXPECT_EQ(kin_call(succeed, NULL, NULL), KIN_OK);
  contain_failure(NULL);
}

static void nests(void) {
  kin_error error;
  EXPECT_EQ(kin_call(contain_failure, NULL, &error), KIN_OK);
  EXPECT_EQ(kin_call(call_while_failing, NULL, &error), KIN_ERROR_OVERFLOW);
  EXPECT_TEXT(error.message, "outer");
  EXPECT(error.location.file == NULL);
}

static void works_outside_a_call(void) {
  void *block = kin_alloc(0);
  EXPECT(block != NULL);
  EXPECT(!kin_claim(block));
  kin_free(block);
  fail_with("stray");
  expect_sum_works();
  EXPECT_EQ(*kin_status(), KIN_ERROR_RANGE);
  EXPECT_EQ(kin_call(succeed, NULL, NULL), KIN_OK);
  EXPECT_EQ(*kin_status(), KIN_OK);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Large enough to stand out from the allocator's own overheads.
enum { BLOCK = 1 << 20, THREADS = 4 };

#if defined(KIN_SANITIZED)
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
size_t __sanitizer_get_current_allocated_bytes(void);
#endif

static int64_t live_blocks(void) {
#if defined(KIN_SANITIZED)
  size_t bytes = __sanitizer_get_current_allocated_bytes();
#else
  struct mallinfo2 info = mallinfo2();
  size_t bytes = info.uordblks + info.hblkhd;
#endif
  return (int64_t)(bytes / BLOCK);
}

/// Allocates, frees and claims at random, and leaves the claimed in `kept`.
static void churn_and_fail(void *kept) {
  void *blocks[40] = {0};
  for (int step = 0; step < 300; ++step) {
    void **block = &RANDOM_OF(blocks);
    kin_free(*block);
    *block = one_in(3) ? NULL : kin_alloc(BLOCK);
  }
  void *block = *(void **)kept = kin_alloc(BLOCK);
  EXPECT(kin_claim(block));
  EXPECT(!kin_claim(block));
  void *foreign = malloc(BLOCK);
  EXPECT(!kin_claim(foreign));
  kin_free(foreign);
  EXPECT(!kin_claim(NULL));
  fail_with("");
}

static void keep_block(void *kept) { *(void **)kept = kin_alloc(BLOCK); }

static void frees_only_on_failure(void) {
  void *kept = NULL;
  seed_random(1);
  EXPECT_EQ(kin_call(churn_and_fail, (void *)&kept, NULL), KIN_ERROR_RANGE);
  EXPECT_EQ(live_blocks(), 1);
  free(kept);
  EXPECT_EQ(kin_call(keep_block, (void *)&kept, NULL), KIN_OK);
  EXPECT_EQ(live_blocks(), 1);
  free(kept);
}

static void track_many(void *unused) {
  enum { COUNT = 5000 };
  static void *blocks[COUNT];
  static bool claimed[COUNT];
  for (int i = 0; i < COUNT; ++i)
    blocks[i] = kin_alloc(random_in(0, 40));
  for (int step = 0; step < 2 * COUNT; ++step) {
    int64_t i = random_in(0, COUNT - 1);
    EXPECT_EQ(kin_claim(blocks[i]) != 0, !claimed[i]);
    claimed[i] = true;
  }
  for (int i = 0; i < COUNT; ++i)
    kin_free(blocks[i]);
  EXPECT(kin_alloc(PTRDIFF_MAX) == NULL);
}

static void free_outer_block(void *block) {
  EXPECT(!kin_claim(block));
  kin_free(block);
  kin_alloc(BLOCK);
  fail_with("");
}

static void nest_allocations(void *kept) {
  kin_alloc(BLOCK);
  kin_call(free_outer_block, kin_alloc(BLOCK), NULL);
  EXPECT_EQ(live_blocks(), 1);
  kin_call(keep_block, kept, NULL);
  fail_with("");
}

static void keeps_nested_calls_apart(void) {
  void *kept = NULL;
  EXPECT_EQ(kin_call(nest_allocations, (void *)&kept, NULL), KIN_ERROR_RANGE);
  EXPECT_EQ(live_blocks(), 1);
  free(kept);
}

typedef struct exchange {
  void *blocks[THREADS];
  _Atomic int arrived;
} exchange;

/// Each thread leaves one block behind, and frees one of its neighbour's.
static void exchange_blocks(void *environment, int64_t begin, int64_t end,
                            int64_t *index) {
  exchange *shared = environment;
  kin_alloc(BLOCK);
  shared->blocks[begin] = kin_alloc(BLOCK);
  meet(&shared->arrived, THREADS);
  for (int i = 0; i < 1000; ++i)
    kin_free(kin_alloc(16));
  kin_free(shared->blocks[(begin + 1) % THREADS]);
}

static void allocate_on_workers(void *unused) {
  for (int region = 1; region <= 3; ++region) {
    exchange shared = {0};
    kin_parallel_for(exchange_blocks, &shared, THREADS, 1);
    EXPECT_EQ(live_blocks(), (int64_t)region * THREADS);
  }
  fail_with("");
}

int main(void) {
  start_watchdog();
  kin_set_num_threads(THREADS);
  reports_a_failure();
  shortens_long_messages();
  nests();
  works_outside_a_call();
  frees_only_on_failure();
  EXPECT_EQ(kin_call(track_many, NULL, NULL), KIN_OK);
  keeps_nested_calls_apart();
  EXPECT_EQ(kin_call(allocate_on_workers, NULL, NULL), KIN_ERROR_RANGE);
  EXPECT_EQ(live_blocks(), 0);
  return 0;
}

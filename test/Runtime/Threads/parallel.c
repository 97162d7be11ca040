//===- parallel.c - Parallel regions --------------------------------------===//

// RUN: %plain/parallel
// RUN: %tsan/parallel
// RUN: %asan/parallel

#include "Test.h"

#include <fenv.h>
#include <float.h>
#include <signal.h>

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

typedef struct chunk {
  int64_t begin;
  int64_t end;
} chunk;

typedef struct chunk_log {
  _Atomic int64_t count;
  chunk chunks[1 << 16];
} chunk_log;

static void log_chunk(void *environment, int64_t begin, int64_t end,
                      int64_t *index) {
  chunk_log *log = environment;
  int64_t slot =
      atomic_fetch_add_explicit(&log->count, 1, memory_order_relaxed);
  EXPECT(slot < LENGTH(log->chunks));
  log->chunks[slot] = (chunk){begin, end};
}

static int by_begin(const void *a, const void *b) {
  int64_t x = ((const chunk *)a)->begin;
  int64_t y = ((const chunk *)b)->begin;
  return (x > y) - (x < y);
}

/// Checks that the chunks cover the range once, and returns them in order.
static const chunk_log *expect_partition(int64_t count, int64_t grain) {
  static chunk_log log;
  log.count = 0;
  kin_parallel_for(log_chunk, &log, count, grain);
  qsort(log.chunks, log.count, sizeof(chunk), by_begin);
  int64_t next = 0;
  for (int64_t i = 0; i < log.count; ++i) {
    chunk range = log.chunks[i];
    EXPECT_EQ(range.begin, next);
    EXPECT(range.end > range.begin);
    EXPECT(range.end - range.begin >= grain || log.count == 1);
    next = range.end;
  }
  EXPECT_EQ(next, count > 0 ? count : 0);
  return &log;
}

static void starts_threads_lazily(void) {
  kin_set_num_threads(1);
  EXPECT_EQ(expect_partition(1000, 1)->count, 1);
  kin_set_num_threads(4);
  EXPECT_EQ(expect_partition(1000, 1000)->count, 1);
  EXPECT_EQ(count_all_workers(), 0);
  expect_threads_work(4);
  EXPECT_EQ(count_all_workers(), 3);
}

static void covers_every_range(void) {
  static const int threads[] = {2, 1, 3, 64, 7};
  static const int64_t counts[] = {-1,
                                   0,
                                   1,
                                   2,
                                   3,
                                   63,
                                   64,
                                   65,
                                   1000,
                                   1000003,
                                   (INT64_C(1) << 32) + 5,
                                   INT64_C(1) << 45,
                                   INT64_MAX};
  static const int64_t grains[] = {-1,       0, 1, 2, 60, 1000, INT64_MAX / 2,
                                   INT64_MAX};
  for (int64_t t = 0; t < LENGTH(threads); ++t) {
    kin_set_num_threads(threads[t]);
    for (int64_t c = 0; c < LENGTH(counts); ++c)
      for (int64_t g = 0; g < LENGTH(grains); ++g)
        expect_partition(counts[c], grains[g]);
  }
}

static void cuts_large_ranges_into_few_whole_vectors(void) {
  kin_set_num_threads(2);
  const chunk_log *log = expect_partition(10000001, 1);
  EXPECT(log->count > 64 && log->count < 200);
  for (int64_t i = 0; i < log->count; ++i)
    EXPECT_EQ(log->chunks[i].begin % 64, 0);
}

//===----------------------------------------------------------------------===//
// Balance
//===----------------------------------------------------------------------===//

typedef struct stall {
  int64_t iteration;
  _Atomic int64_t remaining;
} stall;

/// One iteration lasts until every other chunk is done.
static void stall_body(void *environment, int64_t begin, int64_t end,
                       int64_t *index) {
  stall *shared = environment;
  shared->remaining -= end - begin;
  if (shared->iteration < begin || shared->iteration >= end)
    return;
  EXPECT(end - begin <= 20);
  while (shared->remaining > 0)
    sched_yield();
}

static void steals_from_a_busy_thread(void) {
  kin_set_num_threads(2);
  for (int64_t iteration = 0; iteration < 1000; iteration += 125)
    kin_parallel_for(stall_body, &(stall){iteration, 1000}, 1000, 1);
}

static void slow_helper(void *environment, int64_t begin, int64_t end,
                        int64_t *index) {
  _Atomic int *counts = environment;
  meet(&counts[0], 2);
  if (gettid() != getpid()) {
    usleep(20000);
    counts[1] = 1;
  }
}

static void waits_for_a_slow_helper(void) {
  _Atomic int counts[] = {0, 0};
  kin_parallel_for(slow_helper, (void *)counts, 2, 1);
  EXPECT_EQ(counts[1], 1);
}

static void sleeps_when_idle_and_wakes(void) {
  int workers = count_all_workers();
  for (int threads = 2; threads <= workers + 1; threads *= 2) {
    while (count_workers("S") < workers)
      usleep(1000);
    kin_set_num_threads(threads);
    expect_threads_work(threads);
  }
}

//===----------------------------------------------------------------------===//
// Nesting and concurrency
//===----------------------------------------------------------------------===//

/// A tree of regions. Its leaves are plain memory, so that ThreadSanitizer
/// checks the order that the pool promises.
typedef struct tree {
  int *leaves;
  int64_t count;
  int64_t width;
} tree;

static void visit_tree(void *environment, int64_t begin, int64_t end,
                       int64_t *index) {
  const tree *node = environment;
  int64_t count = node->count / node->width;
  for (int64_t i = begin; i < end; ++i) {
    tree child = {node->leaves + (i * count), count, node->width};
    if (count == 1)
      ++*child.leaves;
    else
      kin_parallel_for(visit_tree, &child, child.width, 1);
  }
}

static void expect_tree(int64_t width, int rounds) {
  int leaves[256] = {0};
  for (int round = 1; round <= rounds; ++round) {
    kin_parallel_for(visit_tree, &(tree){leaves, LENGTH(leaves), width}, width,
                     1);
    for (int64_t i = 0; i < LENGTH(leaves); ++i)
      EXPECT_EQ(leaves[i], round);
  }
}

static void *run_trees(void *unused) {
  expect_tree(2, 5);
  expect_tree(16, 20);
  kin_set_num_threads(2 + (gettid() % 30));
  expect_tree(256, 20);
  return NULL;
}

static void need_two_more(void *unused, int64_t begin, int64_t end,
                          int64_t *index) {
  if (begin == 1)
    expect_threads_work(3);
}

static void descend(void *depth, int64_t begin, int64_t end, int64_t *index) {
  if (begin == 0 && --*(int *)depth > 0)
    kin_parallel_for(descend, depth, 2, 1);
}

static void nests_and_shares_the_pool(void) {
  kin_set_num_threads(4);
  kin_parallel_for(need_two_more, NULL, 2, 1);
  // Deeper than the pool has slots.
  int depth = 50;
  kin_parallel_for(descend, &depth, 2, 1);
  EXPECT_EQ(depth, 0);
  run_on_threads(8, run_trees, NULL);
  kin_set_num_threads(64);
  run_on_threads(24, run_trees, NULL);
}

//===----------------------------------------------------------------------===//
// Failures
//===----------------------------------------------------------------------===//

typedef struct minefield {
  int64_t count;
  int64_t mines[2];
  _Atomic int64_t passed_before;
} minefield;

static int64_t first_mine(const minefield *field, int64_t begin, int64_t end) {
  for (int i = 0; i < 2; ++i)
    if (field->mines[i] >= begin && field->mines[i] < end)
      end = field->mines[i];
  return end;
}

static void cross_body(void *environment, int64_t begin, int64_t end,
                       int64_t *index) {
  static const kin_location location = {"mines.mlir", 2, 5};
  minefield *field = environment;
  int64_t mine = first_mine(field, begin, end);
  if (mine <= first_mine(field, 0, field->count))
    field->passed_before += mine - begin;
  if (mine == end)
    return;
  kin_fail(KIN_ERROR_OUT_OF_BOUNDS, &location, "mine at {0}", &mine, 1);
  // The reported index need not grow with the iteration.
  *index = -mine;
}

static void cross(void *field) {
  kin_parallel_for(cross_body, field, ((minefield *)field)->count, 1);
}

static void expect_first_mine(int64_t count, int64_t a, int64_t b) {
  minefield field = {count, {a, b}, 0};
  int64_t first = a < b ? a : b;
  kin_error error;
  EXPECT_EQ(kin_call(cross, &field, &error), KIN_ERROR_OUT_OF_BOUNDS);
  EXPECT(error.has_index);
  EXPECT_EQ(error.index, -first);
  EXPECT_EQ(strtoll(error.message + strlen("mine at "), NULL, 10), first);
  EXPECT_TEXT(error.location.file, "mines.mlir");
  EXPECT_EQ(field.passed_before, first);
  expect_sum_works();
}

/// Every thread fails, the one with the earliest iteration last.
static void fail_in_reverse(void *arrived, int64_t begin, int64_t end,
                            int64_t *index) {
  meet(arrived, 4);
  usleep((useconds_t)(3 - begin) * 2000);
  cross(&(minefield){1000, {500 + begin, 900}, 0});
  *index = 100 + begin;
}

static void fail_nested(void *arrived) {
  kin_parallel_for(fail_in_reverse, arrived, 4, 1);
}

static void fail_without_index(void *inner, int64_t begin, int64_t end,
                               int64_t *index) {
  if (inner)
    cross(&(minefield){1000, {500, 900}, 0});
  else
    kin_fail(KIN_ERROR_ASSERTION, NULL, "no", NULL, 0);
  *index = KIN_NO_INDEX;
}

static void run_without_index(void *inner) {
  kin_parallel_for(fail_without_index, inner, 4, 1);
}

static void may_leave_the_index_alone(void) {
  for (int threads = 1; threads <= 4; threads += 3) {
    kin_set_num_threads(threads);
    kin_error error;
    EXPECT_EQ(kin_call(run_without_index, NULL, &error), KIN_ERROR_ASSERTION);
    EXPECT(!error.has_index);
    EXPECT_EQ(kin_call(run_without_index, &error, &error),
              KIN_ERROR_OUT_OF_BOUNDS);
    EXPECT(error.has_index);
    EXPECT_EQ(error.index, -500);
  }
}

static void reports_the_earliest_failure(void) {
  static const int threads[] = {1, 2, 3, 8, 64};
  for (int64_t t = 0; t < LENGTH(threads); ++t) {
    kin_set_num_threads(threads[t]);
    expect_first_mine(1000000, 900000, 700000);
    for (int64_t seed = 0; seed < 40; ++seed) {
      seed_random(seed);
      int64_t last = random_in(0, 3000);
      int64_t mine = random_in(0, last);
      expect_first_mine(last + 1, mine, random_in(0, last));
    }
  }
  kin_set_num_threads(4);
  _Atomic int arrived = 0;
  kin_error error;
  EXPECT_EQ(kin_call(fail_nested, (void *)&arrived, &error),
            KIN_ERROR_OUT_OF_BOUNDS);
  EXPECT_TEXT(error.message, "mine at 500");
  EXPECT_EQ(error.index, 100);
}

//===----------------------------------------------------------------------===//
// The state of a worker
//===----------------------------------------------------------------------===//

typedef struct quotients {
  _Atomic int arrived;
  volatile float results[2];
} quotients;

static void divide_body(void *environment, int64_t begin, int64_t end,
                        int64_t *index) {
  quotients *shared = environment;
  meet(&shared->arrived, 2);
  volatile float three = 3;
  shared->results[begin] = 1 / three;
  if (gettid() != getpid())
    three = three * FLT_MAX;
}

static float divide_rounding(int mode) {
  quotients shared = {0};
  fesetround(mode);
  feclearexcept(FE_ALL_EXCEPT);
  kin_parallel_for(divide_body, &shared, 2, 1);
  EXPECT(fetestexcept(FE_OVERFLOW));
  fesetround(FE_TONEAREST);
  EXPECT(shared.results[0] == shared.results[1]);
  return shared.results[0];
}

static void uses_the_callers_float_mode(void) {
  kin_set_num_threads(2);
  EXPECT(divide_rounding(FE_DOWNWARD) < divide_rounding(FE_UPWARD));
  // A worker's old flags must not reach a later caller.
  feclearexcept(FE_ALL_EXCEPT);
  expect_threads_work(2);
  EXPECT(!fetestexcept(FE_OVERFLOW));
}

static void inspect_thread(void *arrived, int64_t begin, int64_t end,
                           int64_t *index) {
  meet(arrived, 2);
  bool worker = gettid() != getpid();
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  EXPECT_EQ(sigismember(&blocked, SIGINT), worker);
  EXPECT(!sigismember(&blocked, SIGSEGV));
  pthread_attr_t attributes;
  size_t stack_bytes = 0;
  EXPECT_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
  pthread_attr_getstacksize(&attributes, &stack_bytes);
  pthread_attr_destroy(&attributes);
  EXPECT(!worker || stack_bytes >= 8 << 20);
}

static void gives_workers_a_stack_and_no_signals(void) {
  _Atomic int arrived = 0;
  kin_parallel_for(inspect_thread, (void *)&arrived, 2, 1);
}

/// Undoes what the process inherited, which could make `inspect_thread` pass or
/// fail whatever the pool does.
static void reset_thread_defaults(void) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, NULL);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 2 << 20);
  EXPECT_EQ(pthread_setattr_default_np(&attributes), 0);
  pthread_attr_destroy(&attributes);
}

int main(void) {
  reset_thread_defaults();
  start_watchdog();
  starts_threads_lazily();
  gives_workers_a_stack_and_no_signals();
  uses_the_callers_float_mode();
  cuts_large_ranges_into_few_whole_vectors();
  steals_from_a_busy_thread();
  waits_for_a_slow_helper();
  covers_every_range();
  sleeps_when_idle_and_wakes();
  nests_and_shares_the_pool();
  reports_the_earliest_failure();
  may_leave_the_index_alone();
  // More threads than there are shares.
  kin_set_num_threads(260);
  expect_partition(2000, 1);
  return 0;
}

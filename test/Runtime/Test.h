//===- Test.h - Helpers for the runtime's tests -------------------*- C -*-===//

#ifndef KIN_TEST_RUNTIME_TEST_H
#define KIN_TEST_RUNTIME_TEST_H

#include "kin-c/Runtime.h"

#include <glob.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LENGTH(array) ((int64_t)(sizeof(array) / sizeof *(array)))

/// Ends the process unless the condition holds, from any thread.
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define EXPECT_EQ(actual, expected)                                            \
  expect_eq(actual, expected, #actual, __FILE__, __LINE__)
#define EXPECT_TEXT(actual, expected)                                          \
  expect_text(actual, expected, __FILE__, __LINE__)

/// The seed of the random case in progress, for a failure to print.
static _Atomic uint64_t current_seed;

static inline _Noreturn void stop(const char *file, int line) {
  (void)fprintf(stderr, "%s:%d: failed; seed %" PRIu64 "\n", file, line,
                atomic_load(&current_seed));
  _exit(1);
}

static inline void expect(bool holds, const char *text, const char *file,
                          int line) {
  if (holds)
    return;
  (void)fprintf(stderr, "expected %s\n", text);
  stop(file, line);
}

static inline void expect_eq(int64_t actual, int64_t expected, const char *text,
                             const char *file, int line) {
  if (actual == expected)
    return;
  (void)fprintf(stderr, "%s is %" PRId64 ", not %" PRId64 "\n", text, actual,
                expected);
  stop(file, line);
}

static inline void expect_text(const char *actual, const char *expected,
                               const char *file, int line) {
  if (strcmp(actual, expected) == 0)
    return;
  (void)fprintf(stderr, "got      \"%s\"\nexpected \"%s\"\n", actual, expected);
  stop(file, line);
}

/// Turns a deadlock into a failure.
static inline void start_watchdog(void) { alarm(240); }

/// Counts this thread in, and waits until `count` have arrived. A region that
/// uses it can only finish if that many threads work on it at once.
static inline void meet(_Atomic int *arrived, int count) {
  atomic_fetch_add(arrived, 1);
  while (atomic_load(arrived) < count)
    sched_yield();
}

static inline void meet_body(void *environment, int64_t begin, int64_t end,
                             int64_t *index) {
  _Atomic int *counts = environment;
  meet(&counts[0], counts[1]);
}

/// Returns only if a region gets `count` threads.
static inline void expect_threads_work(int count) {
  _Atomic int counts[] = {0, count};
  kin_parallel_for(meet_body, (void *)counts, count, 1);
}

static inline void sum_body(void *sum, int64_t begin, int64_t end,
                            int64_t *index) {
  for (int64_t i = begin; i < end; ++i)
    atomic_fetch_add_explicit((_Atomic int64_t *)sum, i + 1,
                              memory_order_relaxed);
}

static inline void expect_sum_works(void) {
  _Atomic int64_t sum = 0;
  kin_parallel_for(sum_body, (void *)&sum, 200, 1);
  EXPECT_EQ(sum, 20100);
}

//===----------------------------------------------------------------------===//
// Threads and processes
//===----------------------------------------------------------------------===//

/// Runs `function` on `count` new threads at once.
static inline void run_on_threads(int count, void *(*function)(void *),
                                  void *argument) {
  pthread_t threads[count];
  for (int i = 0; i < count; ++i)
    EXPECT_EQ(pthread_create(&threads[i], NULL, function, argument), 0);
  for (int i = 0; i < count; ++i)
    EXPECT_EQ(pthread_join(threads[i], NULL), 0);
}

static inline void expect_exit(pid_t child, int code) {
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT(WIFEXITED(status));
  EXPECT_EQ(WEXITSTATUS(status), code);
}

/// Counts the pool's threads whose state in /proc is one of `states`.
static inline int count_workers(const char *states) {
  glob_t files;
  EXPECT_EQ(glob("/proc/self/task/*/stat", 0, NULL, &files), 0);
  int count = 0;
  for (size_t i = 0; i < files.gl_pathc; ++i) {
    // A thread may end at any time.
    FILE *file = fopen(files.gl_pathv[i], "re");
    if (!file)
      continue;
    char state = 0;
    count += fscanf(file, "%*s (kin-worker) %c", &state) == 1 &&
             strchr(states, state);
    (void)fclose(file);
  }
  globfree(&files);
  return count;
}

static inline int count_all_workers(void) { return count_workers("RSD"); }

//===----------------------------------------------------------------------===//
// Random numbers: SplitMix64
//===----------------------------------------------------------------------===//

static uint64_t random_state;

static inline void seed_random(int64_t seed) {
  current_seed = seed;
  random_state = seed;
}

static inline uint64_t random_bits(void) {
  uint64_t bits = random_state += UINT64_C(0x9E3779B97F4A7C15);
  bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
  bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
  return bits ^ (bits >> 31);
}

/// Both ends are included.
static inline int64_t random_in(int64_t low, int64_t high) {
  return low + (int64_t)(random_bits() % (uint64_t)(high - low + 1));
}

static inline bool one_in(int64_t cases) { return random_in(1, cases) == 1; }

static inline void random_fill(unsigned char *bytes, int64_t count) {
  for (int64_t i = 0; i < count; i += 8) {
    uint64_t bits = random_bits();
    memcpy(bytes + i, &bits, count - i < 8 ? (size_t)(count - i) : 8);
  }
}

#define RANDOM_OF(array) ((array)[random_in(0, LENGTH(array) - 1)])

/// Sanitized builds are slow, so they run a part of the cases.
static inline int64_t num_cases(int64_t all) {
#if defined(KIN_SANITIZED)
  return all / 10;
#else
  return all;
#endif
}

#endif // KIN_TEST_RUNTIME_TEST_H

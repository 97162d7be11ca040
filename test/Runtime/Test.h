//===- Test.h - Checks and random numbers for the runtime's tests -*- C -*-===//

#ifndef KIN_TEST_RUNTIME_TEST_H
#define KIN_TEST_RUNTIME_TEST_H

#include "kin-c/Runtime.h"

#include <inttypes.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

//===----------------------------------------------------------------------===//
// Random numbers: SplitMix64
//===----------------------------------------------------------------------===//

static uint64_t random_state;

static inline void seed_random(uint64_t seed) {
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

#if defined(KIN_SANITIZED)
/// Sanitized builds run a part of the random cases.
static inline uint64_t num_cases(uint64_t all) { return all / 10; }
#else
static inline uint64_t num_cases(uint64_t all) { return all; }
#endif

#endif // KIN_TEST_RUNTIME_TEST_H

//===- Wait.h - Spinning, sleeping and locks ----------------------*- C -*-===//
//
// Nothing here has state outside the caller's own word, so nothing needs to be
// destroyed, or repaired after `fork`.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_CORE_WAIT_H
#define KIN_RUNTIME_CORE_WAIT_H

#include "Support.h"

#include <linux/futex.h>
#include <sched.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline int64_t kinrt_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return ((int64_t)now.tv_sec * 1000000000) + now.tv_nsec;
}

/// Tells the core that this is a spin loop.
static inline void kinrt_pause(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

/// Sleeps if `*word` is `expected`. It may return for no reason.
static inline void kinrt_sleep(_Atomic uint32_t *word, uint32_t expected) {
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, NULL, NULL, 0);
}

/// The same, for less than a second.
static inline void kinrt_sleep_for(_Atomic uint32_t *word, uint32_t expected,
                                   int64_t nanoseconds) {
  struct timespec limit = {.tv_nsec = nanoseconds};
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, &limit, NULL, 0);
}

static inline void kinrt_wake(_Atomic uint32_t *word, int32_t count) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

/// A lock for short sections that are rarely contended. Zero is unlocked.
typedef _Atomic bool kinrt_mutex;

static inline bool kinrt_try_lock(kinrt_mutex *mutex) {
  return !atomic_exchange_explicit(mutex, true, memory_order_acquire);
}

static inline void kinrt_lock(kinrt_mutex *mutex) {
  // The holder may need this very core.
  while (!kinrt_try_lock(mutex))
    sched_yield();
}

static inline void kinrt_unlock(kinrt_mutex *mutex) {
  atomic_store_explicit(mutex, false, memory_order_release);
}

#endif // KIN_RUNTIME_CORE_WAIT_H

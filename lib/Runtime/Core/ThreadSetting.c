//===- ThreadSetting.c - How many threads a region uses -------------------===//

#include "ThreadSetting.h"

#include "Call.h"
#include "Runtime/Threads/Quota.h"
#include "Tuning.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

// Any thread writes these. They order no other memory, and zero is unset.
static _Atomic int32_t chosen_count;
static _Atomic int32_t default_count;

_Atomic bool kinrt_is_thread_count_valid;

/// Returns zero unless `text`, which may be null, is a positive decimal number.
static int64_t parse_count(const char *text) {
  if (!text)
    return 0;
  char *end;
  int64_t count = strtoll(text, &end, 10);
  return *end == '\0' && count > 0 ? count : 0;
}

int kinrt_check_thread_count(kin_error *error) {
  const char *text = getenv("KIN_NUM_THREADS");
  if (!text || !*text || parse_count(text) > 0 ||
      atomic_load_explicit(&chosen_count, memory_order_relaxed) > 0) {
    atomic_store_explicit(&kinrt_is_thread_count_valid, true,
                          memory_order_relaxed);
    return KIN_OK;
  }
  if (error) {
    *error = (kin_error){.code = KIN_ERROR_DEVICE};
    kinrt_append_text(error,
                      "KIN_NUM_THREADS must be a positive whole number, not '");
    kinrt_append_text(error, text);
    kinrt_append_text(error, "'");
  }
  return KIN_ERROR_DEVICE;
}

static int64_t count_from_affinity(void) {
  // The kernel refuses a mask smaller than its own, which has up to 8192 bits.
  cpu_set_t mask[8192 / CPU_SETSIZE];
  if (sched_getaffinity(0, sizeof mask, mask) == 0)
    return CPU_COUNT_S(sizeof mask, mask);
  return sysconf(_SC_NPROCESSORS_ONLN);
}

static KIN_NOINLINE int32_t find_default_count(void) {
  int64_t count = parse_count(getenv("KIN_NUM_THREADS"));
  if (count == 0) {
    count = count_from_affinity();
    int64_t quota = kinrt_cpu_quota("");
    if (quota > 0)
      count = kinrt_min(count, quota);
  }
  return (int32_t)kinrt_clamp(count, 1, KINRT_MAX_THREADS);
}

static void forget_default_count(void) {
  atomic_store_explicit(&default_count, 0, memory_order_relaxed);
  atomic_store_explicit(&kinrt_is_thread_count_valid, false,
                        memory_order_relaxed);
}

/// A child of `fork` is often given other CPUs before it starts work.
__attribute__((constructor)) static void watch_for_fork(void) {
  pthread_atfork(NULL, NULL, forget_default_count);
}

KIN_EXPORT void kin_set_num_threads(int32_t count) {
  if (count <= 0)
    forget_default_count();
  atomic_store_explicit(&chosen_count,
                        (int32_t)kinrt_clamp(count, 0, KINRT_MAX_THREADS),
                        memory_order_relaxed);
}

KIN_EXPORT int32_t kin_get_num_threads(void) {
  int32_t count = atomic_load_explicit(&chosen_count, memory_order_relaxed);
  if (count == 0)
    count = atomic_load_explicit(&default_count, memory_order_relaxed);
  if (count == 0) {
    count = find_default_count();
    atomic_store_explicit(&default_count, count, memory_order_relaxed);
  }
  return count;
}

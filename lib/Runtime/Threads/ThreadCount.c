//===- ThreadCount.c - How many threads a region uses ---------------------===//

#include "Quota.h"
#include "Runtime/Core/ThreadSetting.h"
#include "Runtime/Core/Tuning.h"
#include "kin-c/Runtime.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static int64_t count_from_affinity(void) {
  // The kernel refuses a mask smaller than its own, which has up to 8192 bits.
  cpu_set_t mask[8192 / CPU_SETSIZE];
  if (sched_getaffinity(0, sizeof mask, mask) == 0)
    return CPU_COUNT_S(sizeof mask, mask);
  return sysconf(_SC_NPROCESSORS_ONLN);
}

static KIN_NOINLINE int32_t find_default_count(void) {
  int64_t count = kinrt_parse_thread_count(getenv("KIN_NUM_THREADS"));
  if (count == 0) {
    count = count_from_affinity();
    int64_t quota = kinrt_cpu_quota("");
    if (quota > 0)
      count = kinrt_min(count, quota);
  }
  return (int32_t)kinrt_clamp(count, 1, KINRT_MAX_THREADS);
}

KIN_EXPORT int32_t kin_get_num_threads(void) {
  int32_t count = atomic_load(&kinrt_thread_setting.chosen_count);
  if (count == 0)
    count = atomic_load(&kinrt_thread_setting.default_count);
  if (count == 0) {
    count = find_default_count();
    atomic_store(&kinrt_thread_setting.default_count, count);
  }
  return count;
}

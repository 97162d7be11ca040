//===- ThreadSetting.c - The number of threads asked for ------------------===//

#include "ThreadSetting.h"

#include "Call.h"
#include "Tuning.h"

#include <pthread.h>
#include <stdlib.h>

struct kinrt_thread_setting kinrt_thread_setting;

int64_t kinrt_parse_thread_count(const char *text) {
  if (!text)
    return 0;
  char *end;
  int64_t count = strtoll(text, &end, 10);
  return *end == '\0' && count > 0 ? count : 0;
}

int kinrt_check_thread_count(kin_error *error) {
  const char *text = getenv("KIN_NUM_THREADS");
  if (!text || !*text || kinrt_parse_thread_count(text) > 0 ||
      atomic_load(&kinrt_thread_setting.chosen_count) > 0) {
    atomic_store(&kinrt_thread_setting.is_valid, true);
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

static void forget_default_count(void) {
  atomic_store(&kinrt_thread_setting.default_count, 0);
  atomic_store(&kinrt_thread_setting.is_valid, false);
}

/// A child of `fork` is often given other CPUs before it starts work.
__attribute__((constructor)) static void watch_for_fork(void) {
  pthread_atfork(NULL, NULL, forget_default_count);
}

KIN_EXPORT void kin_set_num_threads(int32_t count) {
  if (count <= 0)
    forget_default_count();
  atomic_store(&kinrt_thread_setting.chosen_count,
               (int32_t)kinrt_clamp(count, 0, KINRT_MAX_THREADS));
}

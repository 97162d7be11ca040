//===- ThreadSetting.h - The number of threads asked for ----------*- C -*-===//
//
// Every call checks the setting, so it lies beneath the pool. The number that
// serves when nothing is asked for is found in Threads/ThreadCount.c.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_CORE_THREADSETTING_H
#define KIN_RUNTIME_CORE_THREADSETTING_H

#include "Support.h"
#include "kin-c/Error.h"

/// Any thread writes these. They order no other memory, and zero is unset.
extern struct kinrt_thread_setting {
  /// From `kin_set_num_threads`.
  _Atomic int32_t chosen_count;
  /// From `KIN_NUM_THREADS` or the machine, once a region has needed it.
  _Atomic int32_t default_count;
  /// Set once the environment is known to be fine.
  _Atomic bool is_valid;
} kinrt_thread_setting;

/// Returns zero unless `text`, which may be null, is a positive decimal number.
int64_t kinrt_parse_thread_count(const char *text);

/// Returns `KIN_OK`, unless `KIN_NUM_THREADS` decides the number of threads and
/// is not one. Then it fills `error`, which may be null.
int kinrt_check_thread_count(kin_error *error);

#endif // KIN_RUNTIME_CORE_THREADSETTING_H

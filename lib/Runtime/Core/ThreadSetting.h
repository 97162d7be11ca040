//===- ThreadSetting.h - How many threads a region uses -----------*- C -*-===//

#ifndef KIN_RUNTIME_CORE_THREADSETTING_H
#define KIN_RUNTIME_CORE_THREADSETTING_H

#include "Support.h"
#include "kin-c/Error.h"

/// Set once the environment is known to be fine. It orders no other memory.
extern _Atomic bool kinrt_is_thread_count_valid;

/// Returns `KIN_OK`, unless `KIN_NUM_THREADS` decides the number of threads and
/// is not one. Then it fills `error`, which may be null.
int kinrt_check_thread_count(kin_error *error);

#endif // KIN_RUNTIME_CORE_THREADSETTING_H

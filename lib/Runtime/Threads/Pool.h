//===- Pool.h - The worker threads --------------------------------*- C -*-===//

#ifndef KIN_RUNTIME_THREADS_POOL_H
#define KIN_RUNTIME_THREADS_POOL_H

#include "Runtime/Core/Support.h"

/// Work that several threads can share.
typedef struct kinrt_job {
  /// Works until nothing is left to start. The caller has seat 0, and each
  /// helper a different one. Any one call must be able to do the whole job.
  void (*work)(struct kinrt_job *job, int32_t seat);
} kinrt_job;

/// Runs `job` on this thread and on up to `helpers` workers, out of a pool of
/// `pool_size`. It waits for the workers that joined, and for no others.
///
/// Returns false in a child that the job forked, which lacks whatever the
/// helpers were doing.
bool kinrt_pool_run(kinrt_job *job, int32_t helpers, int32_t pool_size);

#endif // KIN_RUNTIME_THREADS_POOL_H

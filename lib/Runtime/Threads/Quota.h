//===- Quota.h - The CPU quota of a container ---------------------*- C -*-===//

#ifndef KIN_RUNTIME_THREADS_QUOTA_H
#define KIN_RUNTIME_THREADS_QUOTA_H

#include <stdint.h>

/// Returns the CPUs that this process's control groups allow, rounded up, or
/// zero if there is no quota. `root` is put before each path that is read.
int64_t kinrt_cpu_quota(const char *root);

#endif // KIN_RUNTIME_THREADS_QUOTA_H

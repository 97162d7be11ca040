//===- Stack.c - How much of its stack a thread has left ------------------===//

#include "Stack.h"

#include "Support.h"
#include "Tuning.h"
#include "kin-c/Runtime.h"

#include <pthread.h>
#include <sys/resource.h>

typedef struct stack_bounds {
  bool is_known;
  uintptr_t low;
  size_t size;
  uintptr_t limit;
} stack_bounds;

// Asking is slow: for the main thread, the C library reads /proc.
static _Thread_local stack_bounds own_stack;

static KIN_NOINLINE stack_bounds find_bounds(void) {
  void *low = NULL;
  size_t size = 0;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
  }
  int64_t usable = (int64_t)size;
  // Endless recursion would otherwise take all of the machine's memory.
  struct rlimit allowed;
  if (getrlimit(RLIMIT_STACK, &allowed) == 0 &&
      allowed.rlim_cur == RLIM_INFINITY)
    usable = kinrt_min(usable, KINRT_UNLIMITED_STACK_BYTES);
  usable -= kinrt_clamp(usable / 4, KINRT_MIN_SPARE_STACK_BYTES,
                        KINRT_MAX_SPARE_STACK_BYTES);
  return (stack_bounds){true, (uintptr_t)low, size,
                        (uintptr_t)low + size - usable};
}

/// Returns null if `frame` is not on the thread's own stack.
static const stack_bounds *get_bounds(uintptr_t frame) {
  stack_bounds *bounds = &own_stack;
  if (!bounds->is_known)
    *bounds = find_bounds();
  return frame - bounds->low < bounds->size ? bounds : NULL;
}

KIN_EXPORT size_t kin_stack_left(void) {
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  const stack_bounds *bounds = get_bounds(frame);
  return bounds ? frame - bounds->low : SIZE_MAX;
}

KIN_EXPORT uintptr_t kin_stack_limit(void) {
  const stack_bounds *bounds =
      get_bounds((uintptr_t)__builtin_frame_address(0));
  return bounds ? bounds->limit : 0;
}

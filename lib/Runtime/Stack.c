//===- Stack.c - How much of its stack a thread has left ------------------===//

#include "Support.h"
#include "kin-c/Runtime.h"

#include <pthread.h>

typedef struct stack_bounds {
  bool is_known;
  uintptr_t low;
  size_t size;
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
  return (stack_bounds){true, (uintptr_t)low, size};
}

KIN_EXPORT size_t kin_stack_left(void) {
  if (!own_stack.is_known)
    own_stack = find_bounds();
  uintptr_t left = (uintptr_t)__builtin_frame_address(0) - own_stack.low;
  return left < own_stack.size ? left : SIZE_MAX;
}

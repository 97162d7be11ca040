//===- Support.h - Helpers for the whole runtime ------------------*- C -*-===//

#ifndef KIN_RUNTIME_CORE_SUPPORT_H
#define KIN_RUNTIME_CORE_SUPPORT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/// Marks the definition of an API function. Every other symbol is hidden, and
/// starts with `kinrt_` so that it cannot clash in a static link.
///
/// Code that embeds the static library must call its own copy, even if the
/// process has another: each copy has its own status.
#ifdef KINRT_SHARED
#define KIN_EXPORT __attribute__((visibility("default")))
#else
#define KIN_EXPORT __attribute__((visibility("protected")))
#endif

#define KIN_NOINLINE __attribute__((noinline))
#define KIN_INLINE static inline __attribute__((always_inline))

enum { KINRT_CACHE_LINE = 64 };

static inline int64_t kinrt_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t kinrt_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t kinrt_abs(int64_t a) { return a < 0 ? -a : a; }

static inline int64_t kinrt_clamp(int64_t value, int64_t low, int64_t high) {
  return kinrt_max(low, kinrt_min(value, high));
}

/// For `a >= 0` and `b > 0`. It cannot overflow.
static inline int64_t kinrt_divide_up(int64_t a, int64_t b) {
  return (a / b) + (a % b != 0);
}

static inline int64_t kinrt_round_up(int64_t a, int64_t multiple) {
  return kinrt_divide_up(a, multiple) * multiple;
}

static inline int64_t kinrt_gcd(int64_t a, int64_t b) {
  while (b != 0) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

#endif // KIN_RUNTIME_CORE_SUPPORT_H

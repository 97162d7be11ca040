//===- FloatMode.h - Floating-point state across threads ----------*- C -*-===//
//
// A helper takes on its caller's rounding and subnormal modes, and the caller
// collects the exception flags that helpers raise, so that neither results nor
// flags depend on which thread ran an iteration.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_THREADS_FLOATMODE_H
#define KIN_RUNTIME_THREADS_FLOATMODE_H

#include <stdint.h>

#if defined(__x86_64__)

// <fenv.h> would need libm, and saves the whole x87 state, which is slow.
typedef struct kinrt_float_mode {
  uint32_t sse;
  uint16_t x87;
} kinrt_float_mode;

enum { KINRT_SSE_FLAGS = 0x3F };

static inline void kinrt_get_float_mode(kinrt_float_mode *mode) {
  mode->sse = __builtin_ia32_stmxcsr();
  __asm__ volatile("fnstcw %0" : "=m"(mode->x87));
}

static inline void kinrt_set_float_mode(const kinrt_float_mode *mode) {
  kinrt_float_mode current;
  kinrt_get_float_mode(&current);
  if (current.sse != mode->sse)
    __builtin_ia32_ldmxcsr(mode->sse);
  // A stale x87 flag would trap as soon as the new mode unmasked it.
  if (current.x87 != mode->x87)
    __asm__ volatile("fnclex; fldcw %0" : : "m"(mode->x87));
}

/// Returns the flags raised since `mode` was set.
static inline uint32_t kinrt_new_float_flags(const kinrt_float_mode *mode) {
  return __builtin_ia32_stmxcsr() & ~mode->sse & KINRT_SSE_FLAGS;
}

static inline void kinrt_raise_float_flags(uint32_t flags) {
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flags);
}

#else

#include <fenv.h>

typedef fenv_t kinrt_float_mode;

static inline void kinrt_get_float_mode(kinrt_float_mode *mode) {
  fegetenv(mode);
}

static inline void kinrt_set_float_mode(const kinrt_float_mode *mode) {
  fesetenv(mode);
  feclearexcept(FE_ALL_EXCEPT);
}

static inline uint32_t kinrt_new_float_flags(const kinrt_float_mode *mode) {
  (void)mode;
  return (uint32_t)fetestexcept(FE_ALL_EXCEPT);
}

static inline void kinrt_raise_float_flags(uint32_t flags) {
  feraiseexcept((int)flags);
}

#endif

#endif // KIN_RUNTIME_THREADS_FLOATMODE_H

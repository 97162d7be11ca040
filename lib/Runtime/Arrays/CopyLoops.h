//===- CopyLoops.h - Copy loops for each instruction set ----------*- C -*-===//

#ifndef KIN_RUNTIME_ARRAYS_COPYLOOPS_H
#define KIN_RUNTIME_ARRAYS_COPYLOOPS_H

#include "Runtime/Core/Support.h"

#include <string.h>

typedef enum kinrt_isa { KINRT_PORTABLE, KINRT_AVX2, KINRT_AVX512 } kinrt_isa;

/// Kernels exist for elements of 1, 2, 4 and 8 bytes.
enum { KINRT_NUM_WIDTHS = 4 };

/// The kernels for one size of element. Strides are in bytes, and no address
/// needs to be aligned.
typedef struct kinrt_width_kernels {
  /// Copies `count` strided elements to consecutive ones. It may read the bytes
  /// between them, and prefetches the memory `ahead` bytes from what it reads.
  void (*gather)(char *to, const char *from, int64_t from_stride, int64_t count,
                 int64_t ahead);

  /// Copies element `j` of row `i` of `from` to element `i` of row `j` of `to`.
  /// There are at least `block` rows and columns.
  void (*transpose)(char *to, int64_t to_stride, const char *from,
                    int64_t from_stride, int64_t rows, int64_t columns);
  int64_t block;
} kinrt_width_kernels;

typedef struct kinrt_kernels {
  /// By the logarithm of the element's size.
  kinrt_width_kernels widths[KINRT_NUM_WIDTHS];
} kinrt_kernels;

/// Copies elements one at a time, which is fast if `bytes` is a constant.
KIN_INLINE void kinrt_copy_strided(char *to, int64_t to_stride,
                                   const char *from, int64_t from_stride,
                                   int64_t count, int64_t bytes) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i)
    memcpy(to + (i * to_stride), from + (i * from_stride), (size_t)bytes);
}

/// The widest instruction set that this machine runs.
kinrt_isa kinrt_native_isa(void);

/// `isa` must be no wider than the native one.
const kinrt_kernels *kinrt_kernels_for(kinrt_isa isa);

/// Returns null if there are no kernels for elements of this size.
static inline const kinrt_width_kernels *
kinrt_kernels_for_width(kinrt_isa isa, int64_t bytes) {
  if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8)
    return NULL;
  return &kinrt_kernels_for(isa)->widths[__builtin_ctz((unsigned)bytes)];
}

#endif // KIN_RUNTIME_ARRAYS_COPYLOOPS_H

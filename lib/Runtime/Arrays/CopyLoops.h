//===- CopyLoops.h - Copy loops for each instruction set ----------*- C -*-===//

#ifndef KIN_RUNTIME_ARRAYS_COPYLOOPS_H
#define KIN_RUNTIME_ARRAYS_COPYLOOPS_H

#include "Runtime/Core/Support.h"

#include <string.h>

typedef enum kinrt_isa { KINRT_PORTABLE, KINRT_AVX2, KINRT_AVX512 } kinrt_isa;

/// The loops for one size of element. Strides are in bytes, and no address
/// needs to be aligned.
typedef struct kinrt_copy_loops {
  /// Copies `count` strided elements to consecutive ones. It may read the bytes
  /// between them, and prefetches the memory `ahead` bytes from what it reads.
  void (*gather)(char *to, const char *from, int64_t from_stride, int64_t count,
                 int64_t ahead);

  /// Copies element `j` of row `i` of `from` to element `i` of row `j` of `to`.
  /// There are at least `block` rows and columns.
  void (*transpose)(char *to, int64_t to_stride, const char *from,
                    int64_t from_stride, int64_t rows, int64_t columns);
  int64_t block;
} kinrt_copy_loops;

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

/// Returns null unless elements have 1, 2, 4 or 8 bytes. `isa` must be no wider
/// than the native one.
const kinrt_copy_loops *kinrt_find_copy_loops(kinrt_isa isa, int64_t bytes);

#endif // KIN_RUNTIME_ARRAYS_COPYLOOPS_H

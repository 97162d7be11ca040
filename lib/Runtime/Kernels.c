//===- Kernels.c - Copy loops for each instruction set --------------------===//
//
// Each loop is written once, with the compiler's generic vectors, and inlined
// into one function for each instruction set.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"

#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

//===----------------------------------------------------------------------===//
// Gathering
//===----------------------------------------------------------------------===//

KIN_INLINE void gather_by(char *restrict to, const char *restrict from,
                          int64_t stride, int64_t count, int64_t bytes) {
  for (int64_t i = 0; i < count; ++i)
    memcpy(to + (i * bytes), from + (i * stride), (size_t)bytes);
}

/// The compiler vectorises the cases whose stride it knows.
KIN_INLINE void gather(char *restrict to, const char *restrict from,
                       int64_t stride, int64_t count, int64_t bytes) {
  if (stride == 0)
    gather_by(to, from, 0, count, bytes);
  else if (stride == -bytes)
    gather_by(to, from, -bytes, count, bytes);
  else if (stride == 2 * bytes)
    gather_by(to, from, 2 * bytes, count, bytes);
  else if (stride == 3 * bytes)
    gather_by(to, from, 3 * bytes, count, bytes);
  else if (stride == 4 * bytes)
    gather_by(to, from, 4 * bytes, count, bytes);
  else
    kinrt_copy_strided(to, bytes, from, stride, count, bytes);
}

//===----------------------------------------------------------------------===//
// Transposing
//===----------------------------------------------------------------------===//

// The shuffle that interleaves two vectors of `n` lanes, from lane `i` of each.
#define ZIP_2(i, n) (i), (i) + (n)
#define ZIP_4(i, n) ZIP_2(i, n), ZIP_2((i) + 1, n)
#define ZIP_8(i, n) ZIP_4(i, n), ZIP_4((i) + 2, n)
#define ZIP_16(i, n) ZIP_8(i, n), ZIP_8((i) + 4, n)

#define UNROLL _Pragma("GCC unroll 16")

// Transposes n by n elements in registers. Interleaving row i with row i + n/2
// rotates the bits of each element's position by one, so log2(n) rounds swap
// its row and column.
#define DEFINE_BLOCK(bits, n)                                                  \
  KIN_INLINE void block_##bits##_##n(char *to, int64_t to_stride,              \
                                     const char *from, int64_t from_stride) {  \
    typedef uint##bits##_t row __attribute__((vector_size((n) * (bits) / 8))); \
    row rows[n];                                                               \
    row zipped[n];                                                             \
    UNROLL for (int64_t i = 0; i < (n); ++i)                                   \
        memcpy(&rows[i], from + (i * from_stride), sizeof(row));               \
    UNROLL for (int round = 0; round < __builtin_ctz(n); ++round) {            \
      UNROLL for (int64_t i = 0; i < (n) / 2; ++i) {                           \
        row a = rows[i];                                                       \
        row b = rows[i + ((n) / 2)];                                           \
        zipped[2 * i] = __builtin_shufflevector(a, b, ZIP_##n(0, n));          \
        zipped[(2 * i) + 1] =                                                  \
            __builtin_shufflevector(a, b, ZIP_##n((n) / 2, n));                \
      }                                                                        \
      UNROLL for (int64_t i = 0; i < (n); ++i) rows[i] = zipped[i];            \
    }                                                                          \
    UNROLL for (int64_t i = 0; i < (n); ++i)                                   \
        memcpy(to + (i * to_stride), &rows[i], sizeof(row));                   \
  }

DEFINE_BLOCK(8, 16)
DEFINE_BLOCK(16, 8)
DEFINE_BLOCK(32, 4)
DEFINE_BLOCK(64, 2)

//===----------------------------------------------------------------------===//
// Instances
//===----------------------------------------------------------------------===//

// The last block of a row or column overlaps the one before it, which leaves no
// remainder to copy.
#define DEFINE_WIDTH(isa, bits, n)                                             \
  TARGET_##isa static void gather_##isa##_##bits(                              \
      char *to, const char *from, int64_t from_stride, int64_t count) {        \
    gather(to, from, from_stride, count, (bits) / 8);                          \
  }                                                                            \
  TARGET_##isa static void transpose_##isa##_##bits(                           \
      char *to, int64_t to_stride, const char *from, int64_t from_stride,      \
      int64_t rows, int64_t columns) {                                         \
    for (int64_t row = 0; row < rows; row += (n)) {                            \
      for (int64_t column = 0; column < columns; column += (n)) {              \
        int64_t i = kinrt_min(row, rows - (n));                                \
        int64_t j = kinrt_min(column, columns - (n));                          \
        block_##bits##_##n(                                                    \
            to + (j * to_stride) + (i * ((bits) / 8)), to_stride,              \
            from + (i * from_stride) + (j * ((bits) / 8)), from_stride);       \
      }                                                                        \
    }                                                                          \
  }

#define WIDTH(isa, bits, n) {gather_##isa##_##bits, transpose_##isa##_##bits, n}

#define DEFINE_KERNELS(isa, n32, n64)                                          \
  DEFINE_WIDTH(isa, 8, 16)                                                     \
  DEFINE_WIDTH(isa, 16, 8)                                                     \
  DEFINE_WIDTH(isa, 32, n32)                                                   \
  DEFINE_WIDTH(isa, 64, n64)                                                   \
  static const kinrt_kernels kernels_##isa = {                                 \
      {WIDTH(isa, 8, 16), WIDTH(isa, 16, 8), WIDTH(isa, 32, n32),              \
       WIDTH(isa, 64, n64)}};

#define TARGET_PORTABLE
DEFINE_KERNELS(PORTABLE, 4, 2)

#if defined(__x86_64__)

DEFINE_BLOCK(32, 8)
DEFINE_BLOCK(32, 16)
DEFINE_BLOCK(64, 4)
DEFINE_BLOCK(64, 8)

#define TARGET_AVX2 __attribute__((target("avx2")))
DEFINE_KERNELS(AVX2, 8, 4)

#define TARGET_AVX512 __attribute__((target("avx512f,avx512bw,avx512vl")))
DEFINE_KERNELS(AVX512, 16, 8)

/// `__builtin_cpu_supports` would need the compiler's own library at link time.
static KIN_NOINLINE kinrt_isa detect_isa(void) {
  unsigned eax;
  unsigned ebx;
  unsigned ecx;
  unsigned edx;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_OSXSAVE) ||
      !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
    return KINRT_PORTABLE;
  // The registers that the operating system saves.
  enum { YMM_STATE = 0x06, ZMM_STATE = 0xE6 };
  __asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512VL;
  if ((eax & ZMM_STATE) == ZMM_STATE && (ebx & avx512) == avx512)
    return KINRT_AVX512;
  if ((eax & YMM_STATE) == YMM_STATE && (ebx & bit_AVX2))
    return KINRT_AVX2;
  return KINRT_PORTABLE;
}

kinrt_isa kinrt_native_isa(void) {
  // Threads that race here all store the same value.
  static _Atomic int cached = -1;
  int isa = atomic_load_explicit(&cached, memory_order_relaxed);
  if (isa < 0) {
    isa = (int)detect_isa();
    atomic_store_explicit(&cached, isa, memory_order_relaxed);
  }
  return (kinrt_isa)isa;
}

const kinrt_kernels *kinrt_kernels_for(kinrt_isa isa) {
  static const kinrt_kernels *const tables[] = {&kernels_PORTABLE,
                                                &kernels_AVX2, &kernels_AVX512};
  return tables[isa];
}

#else

kinrt_isa kinrt_native_isa(void) { return KINRT_PORTABLE; }

const kinrt_kernels *kinrt_kernels_for(kinrt_isa isa) {
  (void)isa;
  return &kernels_PORTABLE;
}

#endif

//===- CopyLoops.c - Copy loops for each instruction set ------------------===//
//
// Each loop is written once, with the compiler's generic vectors, as a macro
// that defines it for an instruction set and `n` lanes of `bits` bits.
//
//===----------------------------------------------------------------------===//

#include "CopyLoops.h"
#include "Runtime/Core/Tuning.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#define UNROLL _Pragma("GCC unroll 16")
#define VECTOR(bits, n)                                                        \
  uint##bits##_t __attribute__((vector_size((n) * (bits) / 8)))

// The mask of a shuffle: `lane(i, n)` for each lane of the result.
#define LANES_2(lane, i, n) lane(i, n), lane((i) + 1, n)
#define LANES_4(lane, i, n) LANES_2(lane, i, n), LANES_2(lane, (i) + 2, n)
#define LANES_8(lane, i, n) LANES_4(lane, i, n), LANES_4(lane, (i) + 4, n)
#define LANES_16(lane, i, n) LANES_8(lane, i, n), LANES_8(lane, (i) + 8, n)
#define SHUFFLE(a, b, lane, n)                                                 \
  __builtin_shufflevector(a, b, LANES_##n(lane, 0, n))

#define REVERSED(i, n) ((n) - 1 - (i))
#define ZIP_LOW(i, n) (((i) / 2) + ((i) % 2 * (n)))
#define ZIP_HIGH(i, n) (ZIP_LOW(i, n) + ((n) / 2))
// Every other element, where the second vector starts at the first's last lane.
#define EVEN(i, n) ((2 * (i)) + (2 * (i) >= (n)))

// For `count >= n`. The last vector overlaps the one before it, which leaves no
// remainder to copy.
#define FOR_EACH_VECTOR(i, count, n)                                           \
  for (int64_t next_##i = 0, (i) = 0; next_##i < (count);                      \
       next_##i += (n), (i) = kinrt_min(next_##i, (count) - (n)))

/// The address may lie outside every object, so it is computed as an integer.
KIN_INLINE void prefetch(const char *base, int64_t offset) {
  __builtin_prefetch((const char *)((uintptr_t)base + offset));
}

//===----------------------------------------------------------------------===//
// Gathering
//===----------------------------------------------------------------------===//

/// Gathers with any stride. Prefetching pays only if lines are read in turn.
KIN_INLINE void gather_scalars(char *to, const char *from, int64_t stride,
                               int64_t count, int64_t ahead, int64_t bytes) {
  enum { GROUP = 4 };
  int64_t i = 0;
  if (kinrt_abs(stride) < KINRT_CACHE_LINE) {
    for (; i + GROUP <= count; i += GROUP) {
      prefetch(from, (i * stride) + ahead);
      prefetch(from, ((i + (GROUP / 2)) * stride) + ahead);
      kinrt_copy_strided(to + (i * bytes), bytes, from + (i * stride), stride,
                         GROUP, bytes);
    }
  }
  if (i < count)
    kinrt_copy_strided(to + (i * bytes), bytes, from + (i * stride), stride,
                       count - i, bytes);
}

#define DEFINE_GATHER(isa, bits, n)                                            \
  TARGET_##isa static void gather_##isa##_##bits(                              \
      char *to, const char *from, int64_t stride, int64_t count,               \
      int64_t ahead) {                                                         \
    const int64_t bytes = (bits) / 8;                                          \
    VECTOR(bits, n) a, b;                                                      \
    if (count >= (n) && stride == 0) {                                         \
      uint##bits##_t value;                                                    \
      memcpy(&value, from, sizeof value);                                      \
      a = (VECTOR(bits, n)){0} + value;                                        \
      FOR_EACH_VECTOR(i, count, n) { memcpy(to + (i * bytes), &a, sizeof a); } \
    } else if (count >= (n) && stride == -bytes) {                             \
      FOR_EACH_VECTOR(i, count, n) {                                           \
        prefetch(from, (i * stride) + ahead);                                  \
        memcpy(&a, from - ((i + (n) - 1) * bytes), sizeof a);                  \
        a = SHUFFLE(a, a, REVERSED, n);                                        \
        memcpy(to + (i * bytes), &a, sizeof a);                                \
      }                                                                        \
    } else if (count >= (n) && stride == 2 * bytes) {                          \
      FOR_EACH_VECTOR(i, count, n) {                                           \
        for (int64_t line = 0; line < (n) * stride; line += KINRT_CACHE_LINE)  \
          prefetch(from, (i * stride) + line + ahead);                         \
        memcpy(&a, from + (i * stride), sizeof a);                             \
        memcpy(&b, from + (i * stride) + sizeof a - bytes, sizeof b);          \
        a = SHUFFLE(a, b, EVEN, n);                                            \
        memcpy(to + (i * bytes), &a, sizeof a);                                \
      }                                                                        \
    } else {                                                                   \
      gather_scalars(to, from, stride, count, ahead, bytes);                   \
    }                                                                          \
  }

//===----------------------------------------------------------------------===//
// Transposing
//===----------------------------------------------------------------------===//

// Each block of n by n elements is transposed in registers. Interleaving row k
// with row k + n/2 rotates the bits of an element's position by one, so log2(n)
// rounds swap its row and column. The end of a row is what is prefetched, since
// the block before has fetched its start.
#define DEFINE_TRANSPOSE(isa, bits, n)                                         \
  TARGET_##isa static void transpose_##isa##_##bits(                           \
      char *to, int64_t to_stride, const char *from, int64_t from_stride,      \
      int64_t rows, int64_t columns) {                                         \
    const int64_t bytes = (bits) / 8;                                          \
    const int64_t ahead =                                                      \
        (KINRT_PREFETCH_ROWS * from_stride) + ((n) * bytes) - 1;               \
    FOR_EACH_VECTOR(i, rows, n) {                                              \
      FOR_EACH_VECTOR(j, columns, n) {                                         \
        VECTOR(bits, n) block[n], zipped[n];                                   \
        UNROLL for (int64_t k = 0; k < (n); ++k) {                             \
          int64_t offset = ((i + k) * from_stride) + (j * bytes);              \
          memcpy(&block[k], from + offset, sizeof block[k]);                   \
          prefetch(from, offset + ahead);                                      \
        }                                                                      \
        UNROLL for (int round = 0; round < __builtin_ctz(n); ++round) {        \
          UNROLL for (int64_t k = 0; k < (n) / 2; ++k) {                       \
            int64_t other = k + ((n) / 2);                                     \
            zipped[2 * k] = SHUFFLE(block[k], block[other], ZIP_LOW, n);       \
            zipped[(2 * k) + 1] =                                              \
                SHUFFLE(block[k], block[other], ZIP_HIGH, n);                  \
          }                                                                    \
          UNROLL for (int64_t k = 0; k < (n); ++k) { block[k] = zipped[k]; }   \
        }                                                                      \
        UNROLL for (int64_t k = 0; k < (n); ++k) {                             \
          memcpy(to + ((j + k) * to_stride) + (i * bytes), &block[k],          \
                 sizeof block[k]);                                             \
        }                                                                      \
      }                                                                        \
    }                                                                          \
  }

//===----------------------------------------------------------------------===//
// Instances
//===----------------------------------------------------------------------===//

#define DEFINE_WIDTH(isa, bits, n)                                             \
  DEFINE_GATHER(isa, bits, n)                                                  \
  DEFINE_TRANSPOSE(isa, bits, n)

#define WIDTH(isa, bits, n) {gather_##isa##_##bits, transpose_##isa##_##bits, n}

// Narrow elements stay in 16-byte vectors, or a block would not fit in the
// registers.
#define DEFINE_LOOPS(isa, n32, n64)                                            \
  DEFINE_WIDTH(isa, 8, 16)                                                     \
  DEFINE_WIDTH(isa, 16, 8)                                                     \
  DEFINE_WIDTH(isa, 32, n32)                                                   \
  DEFINE_WIDTH(isa, 64, n64)                                                   \
  static const kinrt_copy_loops loops_##isa[] = {                              \
      WIDTH(isa, 8, 16), WIDTH(isa, 16, 8), WIDTH(isa, 32, n32),               \
      WIDTH(isa, 64, n64)};

#define TARGET_PORTABLE

DEFINE_LOOPS(PORTABLE, 4, 2)

#if defined(__x86_64__)

#define TARGET_AVX2 __attribute__((target("avx2")))
#define TARGET_AVX512 __attribute__((target("avx512f,avx512bw,avx512vl")))

DEFINE_LOOPS(AVX2, 8, 4)
DEFINE_LOOPS(AVX512, 16, 8)

static const kinrt_copy_loops *const loops_by_isa[] = {
    loops_PORTABLE, loops_AVX2, loops_AVX512};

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

#else

static const kinrt_copy_loops *const loops_by_isa[] = {loops_PORTABLE};

kinrt_isa kinrt_native_isa(void) { return KINRT_PORTABLE; }

#endif

const kinrt_copy_loops *kinrt_find_copy_loops(kinrt_isa isa, int64_t bytes) {
  if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8)
    return NULL;
  return &loops_by_isa[isa][__builtin_ctz((unsigned)bytes)];
}

//===- copies.c - Copies on each instruction set --------------------------===//
//
// Each block is allocated exactly, so AddressSanitizer sees any access past it.
//
//===----------------------------------------------------------------------===//

// RUN: %plain/copies
// RUN: %tsan/copies
// RUN: %asan/copies

#include "Runtime/Arrays/Copy.h"
#include "Views.h"

static void copy_case(kinrt_isa isa) {
  static const int64_t widths[] = {1, 2, 4, 8, 16, 3};
  view from = {.bytes = RANDOM_OF(widths), .rank = random_in(1, 3)};
  for (int64_t d = 0; d < from.rank; ++d)
    from.sizes[d] = random_in(1, d == 2 ? 3 : 40);
  view to = from;
  int64_t from_first;
  int64_t to_first;
  int64_t from_span = random_layout(&from, &from_first);
  int64_t to_span = random_layout(&to, &to_first);
  if (one_in(5))
    from.strides[random_in(0, from.rank - 1)] = 0;

  unsigned char *source = malloc(from_span);
  unsigned char *actual = malloc(to_span);
  unsigned char *expected = malloc(to_span);
  random_fill(source, from_span);
  random_fill(actual, to_span);
  memcpy(expected, actual, to_span);
  from.data = source + from_first;
  to.data = expected + to_first;
  for (int64_t k = 0, count = count_of(&to); k < count; ++k)
    memcpy(element_at(&to, &to, k), element_at(&from, &to, k), to.bytes);

  kinrt_axis axes[3];
  for (int64_t d = 0; d < to.rank; ++d) {
    int64_t bytes = to.sizes[d] > 1 ? to.bytes : 0;
    axes[to.rank - 1 - d] = (kinrt_axis){to.sizes[d], to.strides[d] * bytes,
                                         from.strides[d] * bytes};
  }
  kinrt_copy_box(isa, (char *)actual + to_first, from.data, to.bytes, axes,
                 to.rank);
  EXPECT(memcmp(actual, expected, to_span) == 0);
  free(source);
  free(actual);
  free(expected);
}

static void gathers_without_passing_the_ends(kinrt_isa isa, int64_t bytes) {
  for (int64_t step = -2; step <= 3; ++step) {
    for (int64_t count = 1; count <= 35; ++count) {
      int64_t reach = (count - 1) * kinrt_abs(step) * bytes;
      char *source = malloc(reach + bytes);
      char *result = malloc(count * bytes);
      random_fill((unsigned char *)source, reach + bytes);
      const char *from = step < 0 ? source + reach : source;
      kinrt_find_copy_loops(isa, bytes)
          ->gather(result, from, step * bytes, count, 4096);
      for (int64_t i = 0; i < count; ++i)
        EXPECT(memcmp(result + (i * bytes), from + (i * step * bytes), bytes) ==
               0);
      free(source);
      free(result);
    }
  }
}

int main(void) {
  static const char *const names[] = {"portable", "AVX2", "AVX-512"};
  for (int level = 0; level < LENGTH(names); ++level) {
    kinrt_isa isa = (kinrt_isa)level;
    if (isa > kinrt_native_isa()) {
      printf("%s: not tested, because this machine lacks it\n", names[isa]);
      continue;
    }
    for (int64_t seed = 0; seed < num_cases(6000); ++seed) {
      seed_random(seed);
      copy_case(isa);
    }
    for (int64_t bytes = 1; bytes <= 8; bytes *= 2)
      gathers_without_passing_the_ends(isa, bytes);
  }
  return 0;
}

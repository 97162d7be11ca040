// The functions that abi.test links. Optimized, they trust their caller to have
// extended each narrow integer.

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

typedef float four_floats __attribute__((vector_size(16)));

int32_t widen_signed(int8_t a, int16_t b) { return a + b; }
int32_t widen_unsigned(uint8_t a, uint16_t b, bool c) { return a + b + c; }
int8_t narrow(int64_t a) { return (int8_t)a; }

float complex swap_f32(float complex z) {
  return __builtin_complex(cimagf(z), crealf(z));
}

// On x86-64, `e` no longer fits in registers, `f` does, and the rest do not.
double complex crowded(double complex a, double complex b, double complex c,
                       double d, double complex e, double f, float complex g,
                       float h) {
  return a + b + c + d + (10 * e) + (100 * f) + (1000 * g) + (10000 * h);
}

four_floats square(four_floats x) { return x * x; }

void add_corner(const float *from, float *to) { *to += from[0] + from[5]; }

// LLVM must not fold this as the C library's.
int32_t isascii(int32_t x) { return x + 100; }

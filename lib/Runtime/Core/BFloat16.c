//===- BFloat16.c - Rounding to bf16 for compiled code --------------------===//

#include "BFloat16.h"

#include <math.h>
#include <stdint.h>

typedef union word {
  float number;
  uint32_t bits;
} word;

float kin_truncsfbf2(float value) {
  uint32_t bits = (word){.number = value}.bits;
  if (isnan(value))
    return (word){.bits = bits >> 16 | 0x40}.number;
  return (word){.bits = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16}.number;
}

float kin_truncdfbf2(double value) {
  word narrow = {.number = (float)value};
  // If the first of two roundings is to odd, they act as one.
  if (!isnan(value) && narrow.number != value)
    narrow.bits = (narrow.bits - (fabsf(narrow.number) > fabs(value))) | 1;
  return kin_truncsfbf2(narrow.number);
}

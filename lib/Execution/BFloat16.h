//===- BFloat16.h - Rounding to bf16 for compiled code ----------*- C++ -*-===//
//
// LLVM calls a helper for this on CPUs that have no instruction for it, and
// libgcc has the helper only from GCC 13.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_EXECUTION_BFLOAT16_H
#define KIN_EXECUTION_BFLOAT16_H

#include <bit>
#include <cmath>
#include <cstdint>

namespace mlir::kin {

/// Rounds to nearest, with ties to even. The bf16 is the low half of the
/// result's bits, because the ABI returns both types in the same register.
template <typename Float>
float roundToBFloat16(Float value) {
  auto narrow = static_cast<float>(value);
  auto bits = std::bit_cast<uint32_t>(narrow);
  if (std::isnan(value))
    return std::bit_cast<float>(bits >> 16 | 0x40);
  // If the first of two roundings is to odd, they act as one.
  if (narrow != value)
    bits = (bits - (std::abs(narrow) > std::abs(value))) | 1;
  return std::bit_cast<float>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

} // namespace mlir::kin

#endif // KIN_EXECUTION_BFLOAT16_H

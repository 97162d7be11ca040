//===- BFloat16.h - Rounding to bf16 for compiled code ------------*- C -*-===//
//
// LLVM calls `__truncsfbf2` and `__truncdfbf2` for this on CPUs that have no
// instruction for it, and libgcc has them only from GCC 13.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_CORE_BFLOAT16_H
#define KIN_RUNTIME_CORE_BFLOAT16_H

#ifdef __cplusplus
extern "C" {
#endif

/// These round to nearest, with ties to even. The bf16 is the low half of the
/// result's bits, because the ABI returns both types in the same register.
float kin_truncsfbf2(float value);
float kin_truncdfbf2(double value);

#ifdef __cplusplus
}
#endif

#endif // KIN_RUNTIME_CORE_BFLOAT16_H

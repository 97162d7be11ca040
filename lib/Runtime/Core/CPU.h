//===- CPU.h - The instructions that this machine has -------------*- C -*-===//

#ifndef KIN_RUNTIME_CORE_CPU_H
#define KIN_RUNTIME_CORE_CPU_H

#include <stdbool.h>
#include <stdint.h>

/// The x86 features that LLVM may use unasked, each a bit of a feature set in
/// this order: LLVM's name, the level that first has it (5 for none), the
/// registers that it needs the system to save, and its place in CPUID as leaf,
/// subleaf, register and bit.
#define KIN_X86_FEATURES(X)                                                    \
  X("sse3", 2, XMM, 1, 0, ECX, 0)                                              \
  X("ssse3", 2, XMM, 1, 0, ECX, 9)                                             \
  X("cx16", 2, XMM, 1, 0, ECX, 13)                                             \
  X("sse4.1", 2, XMM, 1, 0, ECX, 19)                                           \
  X("sse4.2", 2, XMM, 1, 0, ECX, 20)                                           \
  X("popcnt", 2, XMM, 1, 0, ECX, 23)                                           \
  X("sahf", 2, XMM, 0x80000001, 0, ECX, 0)                                     \
  X("fma", 3, YMM, 1, 0, ECX, 12)                                              \
  X("movbe", 3, XMM, 1, 0, ECX, 22)                                            \
  X("avx", 3, YMM, 1, 0, ECX, 28)                                              \
  X("f16c", 3, YMM, 1, 0, ECX, 29)                                             \
  X("bmi", 3, XMM, 7, 0, EBX, 3)                                               \
  X("avx2", 3, YMM, 7, 0, EBX, 5)                                              \
  X("bmi2", 3, XMM, 7, 0, EBX, 8)                                              \
  X("lzcnt", 3, XMM, 0x80000001, 0, ECX, 5)                                    \
  X("avx512f", 4, ZMM, 7, 0, EBX, 16)                                          \
  X("avx512dq", 4, ZMM, 7, 0, EBX, 17)                                         \
  X("avx512cd", 4, ZMM, 7, 0, EBX, 28)                                         \
  X("avx512bw", 4, ZMM, 7, 0, EBX, 30)                                         \
  X("avx512vl", 4, ZMM, 7, 0, EBX, 31)                                         \
  X("pclmul", 5, XMM, 1, 0, ECX, 1)                                            \
  X("avx512ifma", 5, ZMM, 7, 0, EBX, 21)                                       \
  X("avx512vbmi", 5, ZMM, 7, 0, ECX, 1)                                        \
  X("avx512vbmi2", 5, ZMM, 7, 0, ECX, 6)                                       \
  X("gfni", 5, XMM, 7, 0, ECX, 8)                                              \
  X("vpclmulqdq", 5, YMM, 7, 0, ECX, 10)                                       \
  X("avx512vnni", 5, ZMM, 7, 0, ECX, 11)                                       \
  X("avx512bitalg", 5, ZMM, 7, 0, ECX, 12)                                     \
  X("avx512vpopcntdq", 5, ZMM, 7, 0, ECX, 14)                                  \
  X("avx512fp16", 5, ZMM, 7, 0, EDX, 23)                                       \
  X("avxvnni", 5, YMM, 7, 1, EAX, 4)                                           \
  X("avx512bf16", 5, ZMM, 7, 1, EAX, 5)                                        \
  X("avxifma", 5, YMM, 7, 1, EAX, 23)                                          \
  X("avxvnniint8", 5, YMM, 7, 1, EDX, 4)                                       \
  X("avxneconvert", 5, YMM, 7, 1, EDX, 5)                                      \
  X("avxvnniint16", 5, YMM, 7, 1, EDX, 10)                                     \
  X("egpr", 5, APX, 7, 1, EDX, 21)                                             \
  X("sse4a", 5, XMM, 0x80000001, 0, ECX, 6)                                    \
  X("xop", 5, YMM, 0x80000001, 0, ECX, 11)                                     \
  X("fma4", 5, YMM, 0x80000001, 0, ECX, 16)                                    \
  X("tbm", 5, XMM, 0x80000001, 0, ECX, 21)

/// Finds the features that this machine has and `KIN_MAX_CPU` allows, once.
/// Returns false if that variable names no level.
bool kinrt_get_cpu_features(uint64_t *features);

#endif // KIN_RUNTIME_CORE_CPU_H

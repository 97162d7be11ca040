//===- CPU.c - The instructions that this machine has ---------------------===//

#include "CPU.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

#ifdef __x86_64__
#include <cpuid.h>

enum { EAX, EBX, ECX, EDX };
/// Bits of XCR0.
enum { XMM = 0, YMM = 0x6, ZMM = 0xE6, APX = 1 << 19 };

static const struct feature {
  uint32_t level, saved, leaf, subleaf, word, bit;
} all_features[] = {
#define FEATURE(name, ...) {__VA_ARGS__},
    KIN_X86_FEATURES(FEATURE)
#undef FEATURE
};

/// All zeros for a leaf that this machine lacks.
static void ask(uint32_t leaf, uint32_t subleaf, uint32_t words[4]) {
  if (!__get_cpuid_count(leaf, subleaf, words + EAX, words + EBX, words + ECX,
                         words + EDX))
    words[EAX] = words[EBX] = words[ECX] = words[EDX] = 0;
}

static uint64_t detect(uint32_t max_level) {
  uint32_t words[4];
  uint32_t saved = 0;
  ask(1, 0, words);
  if (words[ECX] & bit_OSXSAVE)
    __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");

  uint64_t present = 0;
  uint32_t leaf = 1, subleaf = 0;
  for (size_t i = 0; i < sizeof all_features / sizeof *all_features; ++i) {
    const struct feature *feature = &all_features[i];
    // CPUID is slow under a hypervisor.
    if (feature->leaf != leaf || feature->subleaf != subleaf)
      ask(leaf = feature->leaf, subleaf = feature->subleaf, words);
    if (feature->level <= max_level && !(feature->saved & ~saved) &&
        (words[feature->word] >> feature->bit & 1))
      present |= UINT64_C(1) << i;
  }
  return present;
}

/// Returns 0 if the variable names no level.
static uint32_t read_max_level(void) {
  static const char *const names[] = {"cpu", "x86_64_v2", "x86_64_v3",
                                      "x86_64_v4"};
  const char *name = getenv("KIN_MAX_CPU");
  if (!name || !*name)
    return UINT32_MAX;
  for (uint32_t i = 0; i < sizeof names / sizeof *names; ++i)
    if (strcasecmp(name, names[i]) == 0)
      return i + 1;
  return 0;
}

bool kinrt_get_cpu_features(uint64_t *features) {
  static const uint64_t is_known = UINT64_C(1) << 63;
  // Threads that race all store the same value.
  static _Atomic uint64_t cache;
  *features = atomic_load_explicit(&cache, memory_order_relaxed);
  if (*features & is_known)
    return true;
  uint32_t max_level = read_max_level();
  if (max_level == 0)
    return false;
  *features = detect(max_level) | is_known;
  atomic_store_explicit(&cache, *features, memory_order_relaxed);
  return true;
}

#else

bool kinrt_get_cpu_features(uint64_t *features) {
  *features = 0;
  return true;
}

#endif

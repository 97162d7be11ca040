//===- arenas.c - Temporaries and constants -------------------------------===//

// RUN: %plain/arenas
// RUN: %tsan/arenas
// RUN: %asan/arenas

#include "Runtime/Core/ModuleMemory.h"
#include "Test.h"

enum { LINE = 64, BLOCK = 1000 * LINE, THREADS = 4 };

static kin_module_memory module;

static char *get_array(void *block) {
  return (char *)block + (-(uintptr_t)block % LINE);
}

static void fill_gap(void *places) {
  void **blocks = (void **)places;
  blocks[0] = kin_alloc_temporary(&module, BLOCK);
  blocks[1] = kin_alloc_temporary(&module, BLOCK);
  kin_free(blocks[0]);
  blocks[2] = kin_alloc_temporary(&module, BLOCK / 2);
  kin_free(blocks[1]);
  kin_free(blocks[2]);
}

static void warm_calls_reuse_their_places(void) {
  void *first[3], *second[3];
  kin_call(fill_gap, (void *)first, NULL);
  kin_call(fill_gap, (void *)first, NULL);
  kin_call(fill_gap, (void *)second, NULL);
  EXPECT(first[0] == second[0] && first[1] == second[1]);
  EXPECT(first[2] == first[0]);
  EXPECT_EQ((char *)first[1] - (char *)first[0], BLOCK + LINE);
}

/// Keeps more arrays alive than an arena tracks, around a nested call. Some
/// calls fail, and leave theirs to the runtime.
static void churn(void *depth) {
  enum { COUNT = 300 };
  void *blocks[COUNT];
  size_t size = 1 + ((uintptr_t)&size % 997);
  for (int i = 0; i < COUNT; ++i) {
    blocks[i] = kin_alloc_temporary(&module, size + i);
    memset(get_array(blocks[i]), i, size + i);
  }
  int below = *(int *)depth - 1;
  if (below > 0)
    kin_call(churn, &below, NULL);
  for (int i = 0; i < COUNT; ++i)
    EXPECT(get_array(blocks[i])[0] == (char)i &&
           get_array(blocks[i])[size + i - 1] == (char)i);
  if (below % 2) {
    kin_fail(KIN_ERROR_RANGE, NULL, "", NULL, 0);
    return;
  }
  for (int i = 0; i < COUNT; ++i)
    kin_free(blocks[i * 7 % COUNT]);
}

static void *churn_often(void *unused) {
  for (int round = 0; round < 50; ++round) {
    int depth = 1 + (round % 3);
    kin_call(churn, &depth, NULL);
  }
  return NULL;
}

static void *slot;
static _Atomic int arrived;

/// Every thread misses the constant, and all must end with the same copy.
static void race(void *unused) {
  EXPECT(!kin_find_constant(&module, (void *)&slot));
  meet(&arrived, THREADS);
  int *mine = kin_alloc_constant(sizeof *mine);
  EXPECT_EQ((uintptr_t)mine % LINE, 0);
  *mine = 42;
  const int *kept = kin_keep_constant(&module, (void *)&slot, mine);
  EXPECT(kept == kin_find_constant(&module, (void *)&slot) && *kept == 42);
}

static void *enter_race(void *unused) {
  EXPECT_EQ(kin_call(race, NULL, NULL), KIN_OK);
  return NULL;
}

int main(void) {
  start_watchdog();
  warm_calls_reuse_their_places();
  run_on_threads(THREADS, churn_often, NULL);
  run_on_threads(THREADS, enter_race, NULL);
  kin_release_module_memory(&module);
  for (int i = 0; i < KIN_MODULE_MEMORY_WORDS; ++i)
    EXPECT(!module.words[i]);
  EXPECT(!slot);
  return 0;
}

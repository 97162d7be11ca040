//===- unload.c - Unloading a library that embeds the runtime -------------===//

// RUN: %plain/unload %plain/embedded.so
// RUN: %tsan/unload %tsan/embedded.so
// RUN: %asan/unload %asan/embedded.so
// RUN: %plain/unload %runtime_lib/libKinRuntime.so

#include "Test.h"

#include <dlfcn.h>

static void *find(void *library, const char *name) {
  void *symbol = dlsym(library, name);
  EXPECT(symbol != NULL);
  return symbol;
}

static void *load_work_and_unload(void *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  EXPECT(library != NULL);
  void (*set_num_threads)(int32_t) = find(library, "kin_set_num_threads");
  void (*parallel_for)(kin_parallel_body, void *, int64_t, int64_t) =
      find(library, "kin_parallel_for");

  set_num_threads(4);
  _Atomic int counts[] = {0, 4};
  parallel_for(meet_body, (void *)counts, 4, 1);
  EXPECT_EQ(count_all_workers(), 3);
  // Half of the time the workers are still spinning.
  if (one_in(2))
    while (count_workers("S") < 3)
      usleep(1000);

  EXPECT_EQ(dlclose(library), 0);
  EXPECT(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
  // A thread leaves /proc a moment after it is joined.
  while (count_all_workers() > 0)
    sched_yield();
  return NULL;
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 2);
  start_watchdog();
  // Neither the end of a thread nor a fork may run the unloaded code.
  for (int i = 0; i < 10; ++i)
    run_on_threads(1, load_work_and_unload, argv[1]);
  pid_t child = fork();
  if (child == 0)
    _exit(0);
  expect_exit(child, 0);
  return 0;
}

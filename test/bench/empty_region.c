//===- empty_region.c - An empty parallel region, beside libgomp ----------===//
//
// Prints the median cost of a region in nanoseconds, as "kin N" and "libgomp
// N". Each has one iteration for every thread.
//
// Usage: empty_region [path of GCC's libgomp.so.1]
//
// libgomp is loaded at run time and called as GCC's own code would call it. Any
// compiler can therefore build this, and the file can be checked: LLVM installs
// its own libomp under the same name.
//
//===----------------------------------------------------------------------===//

#include "kin-c/Runtime.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 15, REGIONS = 20000, REST_NS = 30000000 };

static void (*gomp_parallel)(void (*)(void *), void *, unsigned, unsigned);

static void gomp_body(void *environment) { (void)environment; }

static void kin_body(void *environment, int64_t begin, int64_t end,
                     int64_t *index) {
  (void)environment;
  (void)begin;
  (void)end;
  (void)index;
}

static void gomp_region(int threads) {
  gomp_parallel(gomp_body, NULL, (unsigned)threads, 0);
}

static void kin_region(int threads) {
  kin_parallel_for(kin_body, NULL, threads, 1);
}

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return ((double)now.tv_sec * 1e9) + (double)now.tv_nsec;
}

static double measure(void (*region)(int), int threads) {
  // Let the other pool stop spinning, and then wake this one.
  nanosleep(&(struct timespec){0, REST_NS}, NULL);
  for (int i = 0; i < REGIONS / 10; ++i)
    region(threads);
  double start = now_ns();
  for (int i = 0; i < REGIONS; ++i)
    region(threads);
  return (now_ns() - start) / REGIONS;
}

static int compare(const void *a, const void *b) {
  double x = *(const double *)a;
  double y = *(const double *)b;
  return (x > y) - (x < y);
}

static double median(double *times) {
  qsort(times, ROUNDS, sizeof *times, compare);
  return times[ROUNDS / 2];
}

int main(int argc, char **argv) {
  const char *path = argc > 1 ? argv[1] : "libgomp.so.1";
  void *library = dlopen(path, RTLD_NOW);
  void *entry = library ? dlsym(library, "GOMP_parallel") : NULL;
  if (!entry || dlsym(library, "__kmpc_fork_call")) {
    (void)fprintf(stderr, "error: cannot load GCC's libgomp from %s\n", path);
    return 1;
  }
  *(void **)&gomp_parallel = entry;

  int threads = kin_get_num_threads();
  double kin[ROUNDS];
  double gomp[ROUNDS];
  for (int round = 0; round < ROUNDS; ++round) {
    kin[round] = measure(kin_region, threads);
    gomp[round] = measure(gomp_region, threads);
  }
  printf("kin %.0f\nlibgomp %.0f\n", median(kin), median(gomp));
  return 0;
}

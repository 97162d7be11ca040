//===- thread-count.c - The default number of threads ---------------------===//

// RUN: rm -rf %t && split-file %S/Inputs/cgroups.txt %t
// RUN: %plain/thread-count %t
// RUN: %tsan/thread-count %t
// RUN: %asan/thread-count %t

#include "Runtime/Threads/Quota.h"
#include "Test.h"

static void reads_quotas(const char *directory) {
  EXPECT_EQ(chdir(directory), 0);
  EXPECT_EQ(kinrt_cpu_quota("v2-container"), 2);
  EXPECT_EQ(kinrt_cpu_quota("v2-ancestor"), 3);
  EXPECT_EQ(kinrt_cpu_quota("v2-unlimited"), 0);
  EXPECT_EQ(kinrt_cpu_quota("v1-container"), 1);
  EXPECT_EQ(kinrt_cpu_quota("v1-hybrid"), 4);
  EXPECT_EQ(kinrt_cpu_quota("other-subtree"), 0);
  EXPECT_EQ(kinrt_cpu_quota("damaged"), 0);
  EXPECT_EQ(kinrt_cpu_quota("missing"), 0);
}

static int32_t default_with(const char *value) {
  EXPECT_EQ(value ? setenv("KIN_NUM_THREADS", value, 1)
                  : unsetenv("KIN_NUM_THREADS"),
            0);
  kin_set_num_threads(0);
  return kin_get_num_threads();
}

static void pin_to_one_cpu(void) {
  int cpu = sched_getcpu();
  EXPECT(cpu >= 0);
  cpu_set_t mask[8] = {0};
  CPU_SET_S(cpu, sizeof mask, mask);
  EXPECT_EQ(sched_setaffinity(0, sizeof mask, mask), 0);
}

static void follows_affinity(void) {
  cpu_set_t mask[8];
  EXPECT_EQ(sched_getaffinity(0, sizeof mask, mask), 0);
  int64_t cpus = CPU_COUNT_S(sizeof mask, mask);
  int64_t quota = kinrt_cpu_quota("");
  EXPECT_EQ(default_with(NULL), quota > 0 && quota < cpus ? quota : cpus);

  pid_t child = fork();
  if (child == 0) {
    pin_to_one_cpu();
    _exit(kin_get_num_threads());
  }
  expect_exit(child, 1);
  pin_to_one_cpu();
  EXPECT_EQ(default_with(NULL), 1);
}

static void mark(void *has_run) { *(bool *)has_run = true; }

static void refuses_a_bad_setting(void) {
  static const char *const bad[] = {"0", "-3", "many", "4x", "2.5", "2,2"};
  bool has_run = false;
  kin_error error;
  for (int64_t i = 0; i < LENGTH(bad); ++i) {
    EXPECT_EQ(default_with(bad[i]), 1);
    EXPECT_EQ(kin_call(mark, &has_run, &error), KIN_ERROR_DEVICE);
    EXPECT(strstr(error.message, "KIN_NUM_THREADS"));
    EXPECT(strstr(error.message, bad[i]) && !has_run);
  }
  // It does not matter once a number has been chosen.
  kin_set_num_threads(2);
  EXPECT(kin_call(mark, &has_run, NULL) == KIN_OK && has_run);
  EXPECT_EQ(default_with(""), 1);
  EXPECT_EQ(kin_call(mark, &has_run, NULL), KIN_OK);
}

static void reads_the_environment(void) {
  EXPECT_EQ(default_with("99999999999999999999999"), 1024);
  EXPECT_EQ(default_with("37"), 37);

  kin_set_num_threads(5);
  EXPECT_EQ(kin_get_num_threads(), 5);
  kin_set_num_threads(INT32_MAX);
  EXPECT_EQ(kin_get_num_threads(), 1024);
  kin_set_num_threads(-1);
  EXPECT_EQ(kin_get_num_threads(), 37);
}

int main(int argc, char **argv) {
  EXPECT_EQ(argc, 2);
  reads_quotas(argv[1]);
  follows_affinity();
  refuses_a_bad_setting();
  reads_the_environment();
  return 0;
}

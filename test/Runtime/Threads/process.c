//===- process.c - Fork, exit, and threads that do not start --------------===//
//
// The linker sends calls of `pthread_create` to the wrapper here.
//
//===----------------------------------------------------------------------===//

// RUN: %plain/process
// RUN: %tsan/process
// RUN: %asan/process

#include "Test.h"

#include <errno.h>
#include <semaphore.h>

//===----------------------------------------------------------------------===//
// Threads that do not start
//===----------------------------------------------------------------------===//

typedef void *(*thread_main)(void *);

/// The threads that may still be created, or -1 for any number.
static _Atomic int thread_allowance = -1;
static _Atomic bool hold_threads;
static sem_t release;
static _Atomic(thread_main) held_main;

static void *run_when_released(void *argument) {
  while (sem_wait(&release) != 0) {
  }
  return atomic_load(&held_main)(argument);
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          thread_main start, void *argument);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          thread_main start, void *argument) {
  if (thread_allowance == 0)
    return EAGAIN;
  if (thread_allowance > 0)
    --thread_allowance;
  held_main = start;
  return __real_pthread_create(
      thread, attributes, hold_threads ? run_when_released : start, argument);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

static void survives_failed_creation(void) {
  thread_allowance = 0;
  expect_sum_works();
  EXPECT_EQ(count_all_workers(), 0);
  // The pool tries again in time.
  for (int workers = 1; workers <= 3; workers += 2) {
    thread_allowance = workers - count_all_workers();
    while (count_all_workers() < workers) {
      expect_sum_works();
      usleep(5000);
    }
    expect_threads_work(workers + 1);
  }
}

static void never_waits_for_an_absent_worker(void) {
  sem_init(&release, 0, 0);
  hold_threads = true;
  for (int i = 0; i < 10; ++i)
    expect_sum_works();
  EXPECT_EQ(count_all_workers(), 3);
  for (int i = 0; i < 3; ++i)
    sem_post(&release);
  expect_threads_work(4);
}

//===----------------------------------------------------------------------===//
// Fork
//===----------------------------------------------------------------------===//

/// ThreadSanitizer still counts the parent's threads in a child, and stops if a
/// new one reuses the stack of one of them. A larger stack is never reused.
static void avoid_old_stacks(void) {
  pthread_attr_t attributes;
  size_t bytes = 0;
  pthread_getattr_default_np(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_setstacksize(&attributes, bytes + (16 << 20));
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

static void *fork_and_work(void *unused) {
  pid_t child = fork();
  if (child == 0) {
    start_watchdog();
    avoid_old_stacks();
    expect_sum_works();
    expect_threads_work(4);
    _exit(0);
  }
  expect_sum_works();
  expect_exit(child, 0);
  return NULL;
}

static _Atomic bool done;
static _Atomic int started;

static void *work_until_done(void *unused) {
  expect_sum_works();
  ++started;
  while (!done)
    expect_sum_works();
  return NULL;
}

static pthread_t start_background_work(void) {
  pthread_t thread;
  EXPECT_EQ(pthread_create(&thread, NULL, work_until_done, NULL), 0);
  meet(&started, 2);
  return thread;
}

static void forks_from_any_thread(void) {
  expect_threads_work(4);
  fork_and_work(NULL);
  run_on_threads(1, fork_and_work, NULL);
  pthread_t background = start_background_work();
  for (int i = 0; i < 5; ++i)
    fork_and_work(NULL);
  done = true;
  pthread_join(background, NULL);
  expect_threads_work(4);
}

static void fork_body(void *arrived, int64_t begin, int64_t end,
                      int64_t *index) {
  meet(arrived, 4);
  fork_and_work(NULL);
}

static void forks_inside_a_region(void) {
  expect_threads_work(4);
  _Atomic int arrived = 0;
  kin_parallel_for(fork_body, (void *)&arrived, 4, 1);
}

static pid_t forked = -1;

static void fork_and_return(void *arrived, int64_t begin, int64_t end,
                            int64_t *index) {
  meet(arrived, 2);
  if (gettid() == getpid())
    forked = fork();
}

static void fork_in_region(void *arrived) {
  kin_parallel_for(fork_and_return, arrived, 2, 1);
}

static void fails_a_region_in_its_own_child(void) {
  kin_error error;
  _Atomic int arrived = 0;
  int code = kin_call(fork_in_region, (void *)&arrived, &error);
  if (forked == 0) {
    EXPECT_TEXT(error.message,
                "cannot finish a parallel region in a process that it forked");
    _exit(code);
  }
  EXPECT_EQ(code, KIN_OK);
  expect_exit(forked, KIN_ERROR_ASSERTION);
}

//===----------------------------------------------------------------------===//
// Exit
//===----------------------------------------------------------------------===//

static bool work_late;

/// This priority runs after the runtime's own destructor.
__attribute__((destructor(101))) static void work_after_shutdown(void) {
  if (!work_late)
    return;
  // A thread leaves /proc a moment after it is joined.
  while (count_all_workers() > 0)
    sched_yield();
  expect_sum_works();
  EXPECT_EQ(count_all_workers(), 0);
}

static void works_during_exit(void) {
  expect_threads_work(4);
  work_late = true;
}

static void exits_beside_a_region(void) {
  pthread_detach(start_background_work());
}

static void exit_body(void *environment, int64_t begin, int64_t end,
                      int64_t *index) {
  static _Atomic int arrived;
  meet(&arrived, 2);
  if ((gettid() != getpid()) == *(bool *)environment)
    exit(0);
  for (;;)
    pause();
}

static void exits_from_the_caller(void) {
  kin_parallel_for(exit_body, &(bool){false}, 2, 1);
}

static void exits_from_a_worker(void) {
  kin_parallel_for(exit_body, &(bool){true}, 2, 1);
}

int main(void) {
  static void (*const tests[])(void) = {survives_failed_creation,
                                        never_waits_for_an_absent_worker,
                                        forks_from_any_thread,
                                        forks_inside_a_region,
                                        fails_a_region_in_its_own_child,
                                        works_during_exit,
                                        exits_beside_a_region,
                                        exits_from_the_caller,
                                        exits_from_a_worker};
  kin_set_num_threads(4);
  // Each test gets a process of its own, whose pool has not started.
  for (int64_t i = 0; i < LENGTH(tests); ++i) {
    (void)fprintf(stderr, "test %" PRId64 "\n", i);
    pid_t child = fork();
    if (child == 0) {
      start_watchdog();
      tests[i]();
      return 0;
    }
    expect_exit(child, 0);
  }
  return 0;
}

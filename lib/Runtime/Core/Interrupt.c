//===- Interrupt.c - Running a handler during a call ----------------------===//
//
// A signal cannot reach generated code safely, so that code polls a word of its
// thread's. A ticker thread raises the word of the watched thread, whose next
// poll runs the handler. If that ends the call, its workers' words are raised
// too.
//
//===----------------------------------------------------------------------===//

#include "Interrupt.h"

#include "Call.h"
#include "Tuning.h"

#include <pthread.h>
#include <signal.h>

_Static_assert(offsetof(kinrt_thread, must_poll) ==
                   offsetof(kinrt_thread, status) +
                       (KIN_POLL_WORD * sizeof(int32_t)),
               "generated code finds the word beside the status");

static _Atomic(kinrt_thread *) watched;
/// Only the watched thread reads it.
static int (*interrupt_handler)(void);
static _Atomic bool is_ticking;

/// Raises the word, until it has stayed raised for a while. It is left so, and
/// the next poll starts another ticker.
static void *tick(void *thread) {
  _Atomic int32_t *word = &((kinrt_thread *)thread)->must_poll;
  for (int idle = 0; idle < KINRT_IDLE_TICKS;) {
    nanosleep(&(struct timespec){.tv_nsec = KINRT_TICK_NS}, NULL);
    idle = atomic_exchange(word, 1) ? idle + 1 : 0;
  }
  atomic_store(&is_ticking, false);
  atomic_store(word, 1);
  return NULL;
}

static void keep_ticking(kinrt_thread *self) {
  if (atomic_exchange(&is_ticking, true))
    return;
  sigset_t all;
  sigset_t saved;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &saved);
  pthread_t ticker;
  bool started = pthread_create(&ticker, NULL, tick, self) == 0;
  pthread_sigmask(SIG_SETMASK, &saved, NULL);
  if (started) {
    pthread_detach(ticker);
  } else {
    // Every poll then runs the handler, which is slow but right.
    atomic_store(&is_ticking, false);
    atomic_store(&self->must_poll, 1);
  }
}

bool kinrt_is_watched(void) { return atomic_load(&watched) == &kinrt_self; }

KIN_EXPORT int32_t kin_poll(void) {
  kinrt_thread *self = &kinrt_self;
  if (kinrt_is_interrupted(self->scope))
    return 1;
  atomic_store(&self->must_poll, 0);
  if (!kinrt_is_watched())
    return 0;
  keep_ticking(self);
  if (!self->scope || !interrupt_handler())
    return 0;
  atomic_store(&self->scope->is_interrupted, true);
  atomic_store(&self->must_poll, 1);
  return 1;
}

/// The child's only thread is its main one.
static void watch_after_fork(void) {
  atomic_store(&is_ticking, false);
  atomic_store(&watched, &kinrt_self);
  atomic_store(&kinrt_self.must_poll, 1);
}

KIN_EXPORT void kin_set_interrupt_handler(int (*handler)(void)) {
  interrupt_handler = handler;
  if (!atomic_exchange(&watched, &kinrt_self))
    pthread_atfork(NULL, NULL, watch_after_fork);
  atomic_store(&kinrt_self.must_poll, 1);
}

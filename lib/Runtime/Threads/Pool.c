//===- Pool.c - The worker threads ----------------------------------------===//
//
// A caller offers its job in a slot, with a number of free seats, and starts on
// it at once. Idle workers watch the slots and take seats. When anyone runs out
// of work, the free seats are withdrawn, and the caller waits only for those
// that were taken. Nested and concurrent regions simply use further slots.
//
// Atomic operations are sequentially consistent unless they say otherwise. Two
// handshakes need that, in which each side writes a word and reads the other's:
// going to sleep against an offer or a stop, and claiming a slot against
// closing the pool.
//
//===----------------------------------------------------------------------===//

#include "Pool.h"
#include "Runtime/Core/Call.h"
#include "Runtime/Core/Interrupt.h"
#include "Runtime/Core/Tuning.h"
#include "Runtime/Core/Wait.h"

#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <string.h>

// The fields of a slot's state.
enum {
  SEAT = 1,
  SEAT_MASK = 0xFFF,
  HELPER = 1 << 12,
  HELPER_MASK = 0xFFF * HELPER,
  CALLER_ASLEEP = 1 << 24,
};
_Static_assert((int)KINRT_MAX_THREADS <= (int)SEAT_MASK, "seats must fit");

static struct {
  /// Free seats and helpers at work. Taking a seat acquires the job from its
  /// caller, and leaving releases the results to it.
  alignas(KINRT_CACHE_LINE) _Atomic uint32_t states[KINRT_MAX_REGIONS];

  /// Callers claim a slot here. A helper reads it only while it has a seat.
  alignas(KINRT_CACHE_LINE) _Atomic(kinrt_job *) jobs[KINRT_MAX_REGIONS];

  /// Workers that mean to sleep add themselves. Whoever removes one, other than
  /// that worker, owes it a token.
  alignas(KINRT_CACHE_LINE) _Atomic uint32_t sleepers;
  _Atomic uint32_t tokens;
  /// The destructor sets the first for callers, and the second for workers.
  _Atomic bool closed;
  _Atomic bool stopping;
  /// Written under `spawning`, which also guards the two fields after it.
  _Atomic int32_t num_workers;
  kinrt_mutex spawning;
  int64_t retry_time;
  /// The state of each worker that has started, in any order.
  _Atomic(kinrt_thread *) polled[KINRT_MAX_THREADS];
  _Atomic int32_t num_polled;
  pthread_t workers[KINRT_MAX_THREADS];
} pool;

/// Counts this process's forked ancestors. It changes only while there is one
/// thread.
static uint32_t generation;

/// Subtracts up to `wanted` without passing zero, and returns how much.
static uint32_t take_up_to(_Atomic uint32_t *counter, uint32_t wanted) {
  uint32_t value = atomic_load(counter);
  while (value > 0) {
    uint32_t taken = value < wanted ? value : wanted;
    if (atomic_compare_exchange_weak(counter, &value, value - taken))
      return taken;
  }
  return 0;
}

//===----------------------------------------------------------------------===//
// Workers
//===----------------------------------------------------------------------===//

/// Returns a slot with a free seat, or -1.
static int find_offer(void) {
  for (int slot = 0; slot < KINRT_MAX_REGIONS; ++slot)
    if (atomic_load(&pool.states[slot]) & SEAT_MASK)
      return slot;
  return -1;
}

/// Returns the seat taken, or zero if none was left.
static int32_t take_seat(int slot) {
  uint32_t state = atomic_load(&pool.states[slot]);
  while (state & SEAT_MASK)
    if (atomic_compare_exchange_weak(&pool.states[slot], &state,
                                     state - SEAT + HELPER))
      return (int32_t)(state & SEAT_MASK);
  return 0;
}

static void leave_seat(int slot) {
  _Atomic uint32_t *word = &pool.states[slot];
  uint32_t state = atomic_load_explicit(word, memory_order_relaxed);
  while (!atomic_compare_exchange_weak(word, &state,
                                       (state & ~SEAT_MASK) - HELPER)) {
  }
  if ((state & CALLER_ASLEEP) && (state & HELPER_MASK) == HELPER)
    kinrt_wake(word, 1);
}

static void sleep_until_needed(void) {
  atomic_fetch_add(&pool.sleepers, 1);
  if ((find_offer() >= 0 || atomic_load(&pool.stopping)) &&
      take_up_to(&pool.sleepers, 1))
    return;
  while (!take_up_to(&pool.tokens, 1))
    kinrt_sleep(&pool.tokens, 0);
}

/// Returns a slot that had a free seat, or -1 when the pool is stopping.
static int await_offer(void) {
  int64_t deadline = 0;
  while (!atomic_load(&pool.stopping)) {
    for (int i = 0; i < KINRT_SPIN_POLLS; ++i) {
      int slot = find_offer();
      if (slot >= 0)
        return slot;
      kinrt_pause();
    }
    int64_t now = kinrt_now_ns();
    if (deadline == 0)
      deadline = now + KINRT_WORKER_SPIN_NS;
    if (now < deadline) {
      // A thread that has work may be waiting for this core.
      sched_yield();
    } else {
      sleep_until_needed();
      deadline = 0;
    }
  }
  return -1;
}

static void serve_offers(void) {
  uint32_t own_generation = generation;
  for (int slot; (slot = await_offer()) >= 0;) {
    int32_t seat = take_seat(slot);
    if (seat == 0)
      continue;
    kinrt_job *job =
        atomic_load_explicit(&pool.jobs[slot], memory_order_relaxed);
    job->work(job, seat);
    // In a child that the job forked, this thread belongs to no pool.
    if (generation != own_generation)
      break;
    leave_seat(slot);
  }
}

static void *run_worker(void *unused) {
  (void)unused;
  // Without this, a program's handler could not report that the worker's stack
  // has overflowed. A sanitizer has given the thread one already.
  char signal_stack[KINRT_SIGNAL_STACK_BYTES];
  stack_t own = {.ss_sp = signal_stack, .ss_size = sizeof signal_stack};
  stack_t previous;
  sigaltstack(NULL, &previous);
  if (previous.ss_flags & SS_DISABLE)
    sigaltstack(&own, NULL);
  atomic_store(&pool.polled[atomic_fetch_add(&pool.num_polled, 1)],
               &kinrt_self);
  serve_offers();
  sigaltstack(&previous, NULL);
  return NULL;
}

//===----------------------------------------------------------------------===//
// Starting and stopping
//===----------------------------------------------------------------------===//

static bool spawn_worker(pthread_t *thread) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0)
    return false;
  size_t stack_bytes = 0;
  pthread_attr_getstacksize(&attributes, &stack_bytes);
  if (stack_bytes < KINRT_MIN_STACK_BYTES)
    pthread_attr_setstacksize(&attributes, KINRT_MIN_STACK_BYTES);

  // The program's signals go to its own threads. Faults stay open, since a
  // blocked one ends the process without running its handler.
  static const int faults[] = {SIGBUS,  SIGFPE, SIGILL,
                               SIGSEGV, SIGSYS, SIGTRAP};
  sigset_t blocked;
  sigset_t saved;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; ++i)
    sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &saved);
  bool started = pthread_create(thread, &attributes, run_worker, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &saved, NULL);
  pthread_attr_destroy(&attributes);
  if (started)
    pthread_setname_np(*thread, "kin-worker");
  return started;
}

/// Tries to reach `size` workers. Jobs finish with however many there are.
static KIN_NOINLINE void grow_pool(int32_t size) {
  if (!kinrt_try_lock(&pool.spawning))
    return;
  if (kinrt_now_ns() >= pool.retry_time) {
    for (int32_t i = atomic_load(&pool.num_workers); i < size; ++i) {
      if (!spawn_worker(&pool.workers[i])) {
        pool.retry_time = kinrt_now_ns() + KINRT_SPAWN_RETRY_NS;
        break;
      }
      atomic_store(&pool.num_workers, i + 1);
    }
  }
  kinrt_unlock(&pool.spawning);
}

static void wake_workers(uint32_t wanted) {
  uint32_t count = take_up_to(&pool.sleepers, wanted);
  if (count == 0)
    return;
  atomic_fetch_add(&pool.tokens, count);
  kinrt_wake(&pool.tokens, (int32_t)count);
}

/// The child has only the thread that forked, so it starts from an empty pool.
static void reset_after_fork(void) {
  bool closed = atomic_load(&pool.closed);
  memset(&pool, 0, sizeof pool);
  atomic_store(&pool.closed, closed);
  ++generation;
}

/// `dlclose` removes the handler.
__attribute__((constructor)) static void watch_for_fork(void) {
  pthread_atfork(NULL, NULL, reset_after_fork);
}

/// Ends the workers before `dlclose` unmaps their code. It also runs at exit,
/// and any later region runs on its caller alone.
__attribute__((destructor)) static void stop_pool(void) {
  atomic_store(&pool.closed, true);
  // A job in progress means that this is `exit`, perhaps called by that job,
  // and waiting might never end.
  for (int slot = 0; slot < KINRT_MAX_REGIONS; ++slot)
    if (atomic_load(&pool.jobs[slot]))
      return;
  atomic_store(&pool.stopping, true);
  wake_workers(KINRT_MAX_THREADS);
  for (int32_t i = atomic_load(&pool.num_workers); i > 0; --i)
    pthread_join(pool.workers[i - 1], NULL);
}

//===----------------------------------------------------------------------===//
// Callers
//===----------------------------------------------------------------------===//

/// Returns the slot claimed, or -1 if all are in use.
static int claim_slot(kinrt_job *job) {
  for (int slot = 0; slot < KINRT_MAX_REGIONS; ++slot) {
    kinrt_job *none = NULL;
    if (!atomic_load_explicit(&pool.jobs[slot], memory_order_relaxed) &&
        atomic_compare_exchange_strong(&pool.jobs[slot], &none, job))
      return slot;
  }
  return -1;
}

/// Wakes as many workers as all jobs want beyond those that are awake. Workers
/// left over from a larger `pool_size` thus stay asleep.
static void wake_for_offers(int32_t pool_size) {
  int64_t sleepers = atomic_load(&pool.sleepers);
  if (sleepers == 0)
    return;
  int64_t wanted = 0;
  for (int slot = 0; slot < KINRT_MAX_REGIONS; ++slot) {
    uint32_t state = atomic_load(&pool.states[slot]);
    wanted += (state & SEAT_MASK) + ((state & HELPER_MASK) / HELPER);
  }
  int64_t awake = atomic_load(&pool.num_workers) - sleepers;
  int64_t missing = kinrt_min(wanted, pool_size) - awake;
  if (missing > 0)
    wake_workers((uint32_t)missing);
}

static void poll_workers(void) {
  for (int32_t i = atomic_load(&pool.num_polled); i > 0; --i) {
    kinrt_thread *worker = atomic_load(&pool.polled[i - 1]);
    if (worker)
      atomic_store(&worker->must_poll, 1);
  }
}

/// Withdraws the free seats and waits for the helpers to leave.
static void close_offer(int slot) {
  _Atomic uint32_t *word = &pool.states[slot];
  if ((atomic_fetch_and(word, ~(uint32_t)SEAT_MASK) & HELPER_MASK) == 0)
    return;
  int64_t deadline = 0;
  for (int64_t now = 0; now <= deadline;) {
    for (int i = 0; i < KINRT_SPIN_POLLS; ++i) {
      if (atomic_load(word) == 0)
        return;
      kinrt_pause();
    }
    now = kinrt_now_ns();
    if (deadline == 0)
      deadline = now + KINRT_CALLER_SPIN_NS;
  }
  atomic_fetch_or(word, CALLER_ASLEEP);
  for (uint32_t state; (state = atomic_load(word)) & HELPER_MASK;) {
    if (!kinrt_is_watched()) {
      kinrt_sleep(word, state);
      continue;
    }
    // A helper may be in a loop that never ends.
    if (atomic_load(&kinrt_self.must_poll) && kin_poll())
      poll_workers();
    kinrt_sleep_for(word, state, KINRT_TICK_NS / 4);
  }
}

bool kinrt_pool_run(kinrt_job *job, int32_t helpers, int32_t pool_size) {
  int slot = claim_slot(job);
  if (slot < 0) {
    job->work(job, 0);
    return true;
  }
  uint32_t own_generation = generation;
  if (!atomic_load(&pool.closed)) {
    atomic_store(&pool.states[slot], (uint32_t)helpers * SEAT);
    wake_for_offers(pool_size);
    if (atomic_load(&pool.num_workers) < pool_size)
      grow_pool(pool_size);
  }
  job->work(job, 0);
  if (generation != own_generation)
    return false;
  close_offer(slot);
  // The interrupt handler may have forked too.
  if (generation != own_generation)
    return false;
  atomic_store_explicit(&pool.jobs[slot], NULL, memory_order_release);
  return true;
}

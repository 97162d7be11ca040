//===- Parallel.c - Sharing a range among threads -------------------------===//
//
// The range is cut into units of at least a grain, and the units into one share
// for each thread. A thread takes chunks from the front of its own share, and
// then from the back of the others'. Shares only shrink, so a thread that has
// seen each one empty knows that nothing is left to start.
//
//===----------------------------------------------------------------------===//

#include "FloatMode.h"
#include "Pool.h"
#include "Runtime/Core/Call.h"
#include "Runtime/Core/Interrupt.h"
#include "Runtime/Core/Tuning.h"

#include <stdalign.h>

/// The units that nobody has taken: the first in the low half of the word, and
/// the end in the high half. It orders no other memory; the pool does that.
typedef struct share {
  alignas(KINRT_CACHE_LINE) _Atomic uint64_t units;
} share;

typedef struct region {
  // The caller writes these before it offers the job.
  alignas(KINRT_CACHE_LINE) kinrt_job job;
  kin_parallel_body body;
  void *environment;
  kinrt_scope *scope;
  share *shares;
  int64_t count;
  /// Iterations in a unit. The last unit also has the remainder.
  int64_t unit;
  uint32_t num_units;
  uint32_t num_shares;
  /// In units.
  uint32_t min_chunk;
  uint32_t max_chunk;
  kinrt_float_mode float_mode;

  /// The flags that helpers raised. The caller reads it after they have left.
  _Atomic uint32_t float_flags;
  /// The first iteration of the earliest chunk that failed, or `count`. It is
  /// written with `error` under `mutex`. A stale read only runs a chunk more.
  _Atomic int64_t failed_at;
  kinrt_mutex mutex;
  kin_error error;
} region;

/// Returns whether the iterations succeeded.
static bool run_body(kinrt_thread *self, kin_parallel_body body,
                     void *environment, int64_t begin, int64_t end) {
  int64_t index = begin;
  body(environment, begin, end, &index);
  if (self->status == KIN_OK)
    return true;
  if (index != KIN_NO_INDEX) {
    self->error.has_index = 1;
    self->error.index = index;
  }
  return false;
}

static int64_t failed_at(region *region) {
  return atomic_load_explicit(&region->failed_at, memory_order_relaxed);
}

static void run_chunk(kinrt_thread *self, region *region, uint32_t first_unit,
                      uint32_t end_unit) {
  int64_t begin = first_unit * region->unit;
  int64_t end =
      end_unit == region->num_units ? region->count : end_unit * region->unit;
  if (begin > failed_at(region) || kinrt_is_interrupted(region->scope) ||
      run_body(self, region->body, region->environment, begin, end))
    return;
  kinrt_lock(&region->mutex);
  bool earliest = begin < failed_at(region);
  if (earliest)
    atomic_store_explicit(&region->failed_at, begin, memory_order_relaxed);
  kinrt_take_failure(self, earliest ? &region->error : NULL);
  kinrt_unlock(&region->mutex);
}

static uint64_t pack_units(uint32_t first, uint32_t end) {
  return first | ((uint64_t)end << 32);
}

/// Runs chunks of a share until it is empty. They shrink with the share, so
/// that the threads finish together even if all of them end up here.
static void drain(kinrt_thread *self, region *region, share *share,
                  bool from_front) {
  uint64_t units = atomic_load_explicit(&share->units, memory_order_relaxed);
  for (;;) {
    uint32_t first = (uint32_t)units;
    uint32_t end = (uint32_t)(units >> 32);
    if (first == end)
      return;
    int64_t wanted = kinrt_clamp((end - first) / (2 * region->num_shares),
                                 region->min_chunk, region->max_chunk);
    uint32_t size = (uint32_t)kinrt_min(wanted, end - first);
    uint32_t start = from_front ? first : end - size;
    uint64_t rest =
        from_front ? pack_units(first + size, end) : pack_units(first, start);
    if (atomic_compare_exchange_weak_explicit(&share->units, &units, rest,
                                              memory_order_relaxed,
                                              memory_order_relaxed)) {
      run_chunk(self, region, start, start + size);
      units = rest;
    }
  }
}

static void drain_all(kinrt_thread *self, region *region, uint32_t seat) {
  int32_t outer = self->seat;
  self->seat = (int32_t)seat;
  for (uint32_t i = 0; i < region->num_shares; ++i)
    drain(self, region, &region->shares[(seat + i) % region->num_shares],
          /*from_front=*/i == 0);
  self->seat = outer;
}

static void work(kinrt_job *job, int32_t seat) {
  region *shared = (region *)job;
  kinrt_thread *self = &kinrt_self;
  if (seat == 0) {
    drain_all(self, shared, 0);
    return;
  }
  self->scope = shared->scope;
  kinrt_set_float_mode(&shared->float_mode);
  drain_all(self, shared, (uint32_t)seat);
  uint32_t flags = kinrt_new_float_flags(&shared->float_mode);
  if (flags)
    atomic_fetch_or_explicit(&shared->float_flags, flags, memory_order_relaxed);
  self->scope = NULL;
  self->ledger = NULL;
}

/// Returns the iterations in a unit: a grain, or whole vectors if those still
/// make enough chunks, or more if the units would not fit in 32 bits.
static int64_t choose_unit(int64_t count, int64_t grain, int64_t threads) {
  int64_t unit = kinrt_max(grain, (count >> 31) + 1);
  int64_t vectors = kinrt_round_up(unit, KINRT_VECTOR_ELEMENTS);
  bool close = vectors - unit <= unit / 8 && vectors <= count / 2;
  bool plenty = vectors <= count / (4 * threads * KINRT_MIN_CHUNKS);
  return close || plenty ? vectors : unit;
}

static KIN_NOINLINE void run_shared(kinrt_thread *self, kin_parallel_body body,
                                    void *environment, int64_t count,
                                    int64_t grain, int32_t threads) {
  int64_t unit = choose_unit(count, grain, threads);
  int64_t num_units = count / unit;
  int64_t seats = kinrt_min(threads, num_units);
  int64_t num_shares = kinrt_clamp(seats, 1, KINRT_MAX_SHARES);
  share shares[num_shares];
  for (int64_t i = 0, first = 0; i < num_shares; ++i) {
    int64_t end = (i + 1) * num_units / num_shares;
    atomic_init(&shares[i].units, pack_units((uint32_t)first, (uint32_t)end));
    first = end;
  }

  // An initialiser would clear the error's kilobyte too.
  region region;
  region.job.work = work;
  region.body = body;
  region.environment = environment;
  region.scope = self->scope;
  region.shares = shares;
  region.count = count;
  region.unit = unit;
  region.num_units = (uint32_t)num_units;
  region.num_shares = (uint32_t)num_shares;
  int64_t share_units = kinrt_divide_up(num_units, seats);
  region.min_chunk = (uint32_t)kinrt_divide_up(share_units, KINRT_MAX_CHUNKS);
  region.max_chunk = (uint32_t)kinrt_divide_up(share_units, KINRT_MIN_CHUNKS);
  kinrt_get_float_mode(&region.float_mode);
  atomic_init(&region.float_flags, 0);
  atomic_init(&region.failed_at, count);
  atomic_init(&region.mutex, false);

  if (!kinrt_pool_run(&region.job, (int32_t)seats - 1, threads - 1)) {
    kin_fail(KIN_ERROR_ASSERTION, NULL,
             "cannot finish a parallel region in a process that it forked",
             NULL, 0);
    return;
  }
  uint32_t flags =
      atomic_load_explicit(&region.float_flags, memory_order_relaxed);
  if (flags)
    kinrt_raise_float_flags(flags);
  if (failed_at(&region) < count)
    kinrt_put_failure(self, &region.error);
  else if (kinrt_is_interrupted(region.scope))
    kin_fail(KIN_ERROR_ASSERTION, NULL, KIN_INTERRUPTED_MESSAGE, NULL, 0);
}

static void run(kinrt_thread *self, kin_parallel_body body, void *environment,
                int64_t count, int64_t grain) {
  int32_t threads = grain <= count / 2 ? kin_get_num_threads() : 1;
  if (threads == 1)
    run_body(self, body, environment, 0, count);
  else
    run_shared(self, body, environment, count, grain, threads);
}

/// Hides an earlier failure from the bodies, which would take it for their own.
static KIN_NOINLINE void run_during_failure(kinrt_thread *self,
                                            kin_parallel_body body,
                                            void *environment, int64_t count,
                                            int64_t grain) {
  kin_error pending;
  kinrt_take_failure(self, &pending);
  run(self, body, environment, count, grain);
  if (self->status == KIN_OK)
    kinrt_put_failure(self, &pending);
}

KIN_EXPORT void kin_parallel_for(kin_parallel_body body, void *environment,
                                 int64_t count, int64_t grain) {
  if (count <= 0)
    return;
  kinrt_thread *self = &kinrt_self;
  grain = kinrt_max(grain, 1);
  if (self->status == KIN_OK)
    run(self, body, environment, count, grain);
  else
    run_during_failure(self, body, environment, count, grain);
}

KIN_EXPORT int32_t kin_get_thread_id(void) { return kinrt_self.seat; }

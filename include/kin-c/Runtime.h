//===- Runtime.h - Errors, memory and threads for compiled code ---*- C -*-===//
//
// The library that compiled Kin code calls. It is C99, links no LLVM, and never
// ends the process.
//
// A check that fails records an error for its thread and returns. Each caller
// sees `*kin_status()` set and returns too, until `kin_call` hands the error
// over. Functions therefore keep the signatures that they were written with.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_C_RUNTIME_H
#define KIN_C_RUNTIME_H

#include "kin-c/Error.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

/// Runs `function(argument)` and returns `KIN_OK` or the code of the check that
/// failed in it. A failure fills `error`, which may be null, and frees whatever
/// the call allocated. Calls may be nested or concurrent.
int kin_call(void (*function)(void *), void *argument, kin_error *error);

/// Records a failure on this thread, in place of any earlier one. `location`
/// may be null. In `message`, `{0}` to `{9}` stand for the first `num_values`
/// of `values`; other text stands for itself.
void kin_fail(int32_t code, const kin_location *location, const char *message,
              const int64_t *values, int64_t num_values);

/// This thread's status: `KIN_OK`, or the code of a failure that is on its way
/// to `kin_call`. The address is the same for the life of the thread.
int32_t *kin_status(void);

/// Has code that was compiled as interruptible call `handler` on this thread,
/// about 25 times a second while a call of this thread's runs. If it returns
/// nonzero, that call fails. One thread can have a handler, and it must live as
/// long as the process.
void kin_set_interrupt_handler(int (*handler)(void));

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// `malloc`, except that the current call frees the block if it fails. Returns
/// null only if memory is exhausted, and then records no failure.
void *kin_alloc(size_t bytes);

/// Frees a block from `kin_alloc` or `malloc`. Accepts null.
void kin_free(void *block);

/// Takes `block` from the current call, to be released with `free`. Returns
/// zero if the call did not allocate it, or if it was claimed before.
int kin_claim(void *block);

/// The bytes that this thread's stack can still grow by, for recursive code to
/// check. It is `SIZE_MAX` on a stack that the C library does not know.
size_t kin_stack_left(void);

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

#define KIN_NO_INDEX INT64_MIN

/// Runs the iterations from `begin` up to `end`. A body that can fail stops at
/// its first failure, and leaves the index to report in `*index`. If it leaves
/// `KIN_NO_INDEX`, the error keeps the index of a nested region, or has none.
typedef void (*kin_parallel_body)(void *environment, int64_t begin, int64_t end,
                                  int64_t *index);

/// Runs each iteration from 0 up to `count` once, on this thread and the pool.
/// `grain` is the fewest iterations that are worth handing to another thread.
///
/// If bodies fail, the failure of the earliest iterations becomes this
/// thread's. Every iteration before it has then run; later ones may have.
void kin_parallel_for(kin_parallel_body body, void *environment, int64_t count,
                      int64_t grain);

/// Sets the number of threads for later regions, their caller included. Zero
/// restores the default: `KIN_NUM_THREADS`, or else the CPUs that affinity and
/// the container's quota allow.
void kin_set_num_threads(int32_t count);

int32_t kin_get_num_threads(void);

/// This thread's number among those that share its innermost shared region. It
/// is below `kin_get_num_threads()`, and zero outside any.
int32_t kin_get_thread_id(void);

#ifdef __cplusplus
}
#endif

#endif // KIN_C_RUNTIME_H

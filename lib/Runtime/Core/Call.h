//===- Call.h - The state of each thread --------------------------*- C -*-===//

#ifndef KIN_RUNTIME_CORE_CALL_H
#define KIN_RUNTIME_CORE_CALL_H

#include "Memory.h"
#include "kin-c/Runtime.h"

/// But for `must_poll`, only its own thread reads or writes this. It has no
/// destructor, which would outlive the code after `dlclose`.
typedef struct kinrt_thread {
  int32_t status;
  /// Other threads raise it; see Interrupt.c.
  _Atomic int32_t must_poll;
  /// In the innermost region that threads share.
  int32_t seat;
  /// The innermost call, which on a worker is that of the region's caller.
  kinrt_scope *scope;
  /// This thread's ledger in `scope`, or null if it has not been looked up.
  kinrt_ledger *ledger;
  /// Meaningful while `status` is set.
  kin_error error;
} kinrt_thread;

extern _Thread_local kinrt_thread kinrt_self;

/// Moves the failure of `self` to `error`, which may be null, and returns its
/// code.
int32_t kinrt_take_failure(kinrt_thread *self, kin_error *error);

/// Makes `error` the failure of `self`.
void kinrt_put_failure(kinrt_thread *self, const kin_error *error);

/// Records a failure on this thread, with an empty message to append to.
kin_error *kinrt_begin_failure(int32_t code, const kin_location *location);

/// Append to the message. One that no longer fits ends in "...".
void kinrt_append_text(kin_error *error, const char *text);
void kinrt_append_number(kin_error *error, int64_t number);
/// Appends a message as `kin_fail` takes it.
void kinrt_append_message(kin_error *error, const char *message,
                          const int64_t *values, int64_t num_values);
/// Appends "(1, 2, 3)".
void kinrt_append_tuple(kin_error *error, const int64_t *numbers,
                        int64_t count);

#endif // KIN_RUNTIME_CORE_CALL_H

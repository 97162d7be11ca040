//===- Memory.h - The blocks that a call has allocated ------------*- C -*-===//

#ifndef KIN_RUNTIME_MEMORY_H
#define KIN_RUNTIME_MEMORY_H

#include "Wait.h"

enum { KINRT_LEDGER_INLINE_SLOTS = 8 };

/// The live blocks that one thread allocated in one call, as a hash set. Other
/// threads look here only to free a block that they did not allocate, so the
/// lock is almost always in its owner's cache.
typedef struct kinrt_ledger {
  /// These two are fixed before the ledger is published.
  const struct kinrt_thread *owner;
  struct kinrt_ledger *next;

  /// Guards the rest.
  kinrt_mutex mutex;
  size_t size;
  /// A power of two, at least twice `size`.
  size_t capacity;
  void **slots;
  void *inline_slots[KINRT_LEDGER_INLINE_SLOTS];
} kinrt_ledger;

/// The allocations of one `kin_call`. It lives on that call's stack.
typedef struct kinrt_scope {
  struct kinrt_scope *parent;
  /// The thread that made the call.
  const struct kinrt_thread *owner;
  /// Each thread adds its own on its first allocation, with release order.
  _Atomic(kinrt_ledger *) ledgers;
  /// Room for the owner's ledger. It is uninitialised until it is in the list.
  kinrt_ledger owner_ledger;
} kinrt_scope;

/// Destroys the ledgers of a call that has ended, and its blocks if asked.
void kinrt_close_scope(kinrt_scope *scope, bool free_blocks);

#endif // KIN_RUNTIME_MEMORY_H

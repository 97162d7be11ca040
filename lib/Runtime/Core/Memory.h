//===- Memory.h - The blocks that a call has allocated ------------*- C -*-===//

#ifndef KIN_RUNTIME_CORE_MEMORY_H
#define KIN_RUNTIME_CORE_MEMORY_H

#include "Wait.h"

enum { KINRT_LEDGER_INLINE_SLOTS = 8, KINRT_RECENT_BLOCKS = 8 };

/// A stand-in for the block of an array that the caller has only lent. Every
/// view of the array keeps it, so it tells which argument a result is a view
/// of. Freeing it does nothing, since no real block is at an odd address.
static inline char *kinrt_lent_block(uintptr_t number) {
  return (char *)((2 * number) + 1);
}

/// Whether there is anything to free.
static inline bool kinrt_is_real_block(const void *block) {
  return block && (uintptr_t)block % 2 == 0;
}

/// The live blocks that one thread allocated in one call, as a hash set. Other
/// threads look here only to free a block that they did not allocate, so the
/// lock is almost always in its owner's cache.
typedef struct kinrt_ledger {
  /// These two are fixed before the ledger is published.
  const struct kinrt_thread *owner;
  struct kinrt_ledger *next;

  /// A loop that replaces an array in each trip gets its last block back: one
  /// of the recent ones that the owner frees stays listed, as the spare. Other
  /// threads only clear a recent one.
  _Atomic(void *) recent[KINRT_RECENT_BLOCKS];
  void *spare;
  unsigned num_allocated;

  /// Guards the rest.
  kinrt_mutex mutex;
  size_t size;
  /// A power of two, at least twice `size`.
  size_t capacity;
  void **slots;
  void *inline_slots[KINRT_LEDGER_INLINE_SLOTS];
} kinrt_ledger;

/// Makes a ledger that is empty, and in no scope.
void kinrt_ledger_init(kinrt_ledger *ledger);
/// Returns false if memory is exhausted.
bool kinrt_ledger_insert(kinrt_ledger *ledger, void *block);
/// Returns whether the ledger had the block.
bool kinrt_ledger_erase(kinrt_ledger *ledger, const void *block);
/// Frees what the ledger itself has allocated.
void kinrt_ledger_destroy(kinrt_ledger *ledger);

/// Something else that a call holds, such as its use of a device. When the call
/// ends, `finish` waits for the work of each, which may record a failure. Only
/// then is each released.
typedef struct kinrt_resource {
  struct kinrt_resource *next;
  void (*finish)(struct kinrt_resource *resource);
  void (*release)(struct kinrt_resource *resource, bool has_failed);
} kinrt_resource;

/// The allocations of one `kin_call`. It lives on that call's stack.
typedef struct kinrt_scope {
  struct kinrt_scope *parent;
  /// The thread that made the call.
  const struct kinrt_thread *owner;
  /// Each thread adds its own on its first allocation, with release order.
  _Atomic(kinrt_ledger *) ledgers;
  /// Likewise.
  _Atomic(kinrt_resource *) resources;
  /// Whether the interrupt handler has ended the call.
  _Atomic bool is_interrupted;
  /// Room for the owner's ledger. It is uninitialised until it is in the list.
  kinrt_ledger owner_ledger;
} kinrt_scope;

/// `scope` may be null.
static inline bool kinrt_is_interrupted(kinrt_scope *scope) {
  return scope &&
         atomic_load_explicit(&scope->is_interrupted, memory_order_relaxed);
}

static inline kinrt_resource *kinrt_first_resource(kinrt_scope *scope) {
  return atomic_load_explicit(&scope->resources, memory_order_acquire);
}

/// A large block then takes far fewer page faults, and kernels do not stride
/// through it faster than the TLB can follow.
void kinrt_advise_huge_pages(const char *block, size_t bytes);

void kinrt_add_resource(kinrt_scope *scope, kinrt_resource *resource);

/// Destroys what a call that has ended holds, and frees its blocks if this
/// thread has a failure.
void kinrt_close_scope(kinrt_scope *scope);

#endif // KIN_RUNTIME_CORE_MEMORY_H

//===- Memory.c - The blocks that a call has allocated --------------------===//
//
// A failed check returns at once, past every `memref.dealloc`. So each call has
// a scope, which lists the blocks that are live, and frees them if the call
// fails. The scope has one list, a ledger, for each thread that allocates, so
// that the threads of a parallel region do not contend.
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "Call.h"
#include "ModuleMemory.h"
#include "Tuning.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

//===----------------------------------------------------------------------===//
// A ledger: open addressing with linear probing
//===----------------------------------------------------------------------===//

static size_t home_slot(const kinrt_ledger *ledger, const void *block) {
  uint64_t hash = (uintptr_t)block * UINT64_C(0x9E3779B97F4A7C15);
  return (hash >> 32) & (ledger->capacity - 1);
}

/// Returns the slot that holds `block`, or the empty one where it belongs.
static size_t find_slot(const kinrt_ledger *ledger, const void *block) {
  size_t slot = home_slot(ledger, block);
  while (ledger->slots[slot] && ledger->slots[slot] != block)
    slot = (slot + 1) & (ledger->capacity - 1);
  return slot;
}

static bool grow(kinrt_ledger *ledger) {
  void **old_slots = ledger->slots;
  size_t old_capacity = ledger->capacity;
  void **slots = (void **)calloc(2 * old_capacity, sizeof *slots);
  if (!slots)
    return false;
  ledger->slots = slots;
  ledger->capacity = 2 * old_capacity;
  for (size_t i = 0; i < old_capacity; ++i)
    if (old_slots[i])
      slots[find_slot(ledger, old_slots[i])] = old_slots[i];
  if (old_slots != ledger->inline_slots)
    free((void *)old_slots);
  return true;
}

void kinrt_ledger_init(kinrt_ledger *ledger) {
  *ledger = (kinrt_ledger){.capacity = KINRT_LEDGER_INLINE_SLOTS,
                           .slots = ledger->inline_slots};
}

void kinrt_ledger_destroy(kinrt_ledger *ledger) {
  if (ledger->slots != ledger->inline_slots)
    free((void *)ledger->slots);
}

bool kinrt_ledger_insert(kinrt_ledger *ledger, void *block) {
  kinrt_lock(&ledger->mutex);
  bool has_room = 2 * ledger->size < ledger->capacity || grow(ledger);
  if (has_room) {
    ledger->slots[find_slot(ledger, block)] = block;
    ++ledger->size;
  }
  kinrt_unlock(&ledger->mutex);
  return has_room;
}

/// Empties a slot, and moves back the blocks whose probes passed over it.
static void vacate(kinrt_ledger *ledger, size_t hole) {
  size_t mask = ledger->capacity - 1;
  for (size_t slot = (hole + 1) & mask; ledger->slots[slot];
       slot = (slot + 1) & mask) {
    size_t home = home_slot(ledger, ledger->slots[slot]);
    if (((slot - home) & mask) >= ((slot - hole) & mask)) {
      ledger->slots[hole] = ledger->slots[slot];
      hole = slot;
    }
  }
  ledger->slots[hole] = NULL;
  --ledger->size;
}

/// Whether `block` was one of the recent ones, which it then no longer is.
static bool remove_recent(kinrt_ledger *ledger, const void *block) {
  for (int i = 0; i < KINRT_RECENT_BLOCKS; ++i)
    if (atomic_load_explicit(&ledger->recent[i], memory_order_relaxed) ==
        block) {
      atomic_store_explicit(&ledger->recent[i], NULL, memory_order_relaxed);
      return true;
    }
  return false;
}

bool kinrt_ledger_erase(kinrt_ledger *ledger, const void *block) {
  kinrt_lock(&ledger->mutex);
  size_t slot = find_slot(ledger, block);
  bool found = ledger->slots[slot] != NULL;
  if (found) {
    vacate(ledger, slot);
    remove_recent(ledger, block);
  }
  kinrt_unlock(&ledger->mutex);
  return found;
}

//===----------------------------------------------------------------------===//
// A scope: one ledger for each thread that allocates
//===----------------------------------------------------------------------===//

static kinrt_ledger *first_ledger(kinrt_scope *scope) {
  return atomic_load_explicit(&scope->ledgers, memory_order_acquire);
}

/// Finds or adds this thread's ledger. Returns null if memory is exhausted.
static kinrt_ledger *open_ledger(const kinrt_thread *self) {
  kinrt_scope *scope = self->scope;
  kinrt_ledger *first = first_ledger(scope);
  for (kinrt_ledger *ledger = first; ledger; ledger = ledger->next)
    if (ledger->owner == self)
      return ledger;

  kinrt_ledger *ledger =
      scope->owner == self ? &scope->owner_ledger : malloc(sizeof *ledger);
  if (!ledger)
    return NULL;
  kinrt_ledger_init(ledger);
  ledger->owner = self;
  ledger->next = first;
  while (!atomic_compare_exchange_weak_explicit(&scope->ledgers, &ledger->next,
                                                ledger, memory_order_acq_rel,
                                                memory_order_acquire)) {
  }
  return ledger;
}

/// Removes `block` from `scope`, trying `likely` first if it is not null.
static bool forget(kinrt_scope *scope, kinrt_ledger *likely,
                   const void *block) {
  if (likely && kinrt_ledger_erase(likely, block))
    return true;
  for (kinrt_ledger *ledger = first_ledger(scope); ledger;
       ledger = ledger->next)
    if (ledger != likely && kinrt_ledger_erase(ledger, block))
      return true;
  return false;
}

static void free_spare(kinrt_scope *scope, kinrt_ledger *ledger) {
  if (ledger->spare)
    forget(scope, ledger, ledger->spare);
  free(ledger->spare);
  ledger->spare = NULL;
}

/// Returns the spare block if it has about `bytes`, and otherwise frees it.
static void *take_spare(kinrt_scope *scope, kinrt_ledger *ledger,
                        size_t bytes) {
  void *block = ledger->spare;
  size_t room = block ? malloc_usable_size(block) : 0;
  if (bytes > room || room - bytes > KINRT_CACHE_LINE + (bytes / 16)) {
    free_spare(scope, ledger);
    return NULL;
  }
  ledger->spare = NULL;
  return block;
}

void kinrt_add_resource(kinrt_scope *scope, kinrt_resource *resource) {
  resource->next = kinrt_first_resource(scope);
  while (!atomic_compare_exchange_weak_explicit(
      &scope->resources, &resource->next, resource, memory_order_acq_rel,
      memory_order_acquire)) {
  }
}

void kinrt_close_scope(kinrt_scope *scope) {
  kinrt_resource *resource = kinrt_first_resource(scope);
  for (kinrt_resource *each = resource; each; each = each->next)
    each->finish(each);
  bool has_failed = kinrt_self.status != KIN_OK;
  while (resource) {
    kinrt_resource *next = resource->next;
    resource->release(resource, has_failed);
    resource = next;
  }

  kinrt_ledger *ledger = first_ledger(scope);
  for (kinrt_ledger *each = ledger; each; each = each->next)
    free_spare(scope, each);
  while (ledger) {
    kinrt_ledger *next = ledger->next;
    if (has_failed)
      for (size_t i = 0; i < ledger->capacity; ++i)
        free(ledger->slots[i]);
    kinrt_ledger_destroy(ledger);
    if (ledger != &scope->owner_ledger)
      free(ledger);
    ledger = next;
  }
}

//===----------------------------------------------------------------------===//
// API
//===----------------------------------------------------------------------===//

void kinrt_advise_huge_pages(const char *block, size_t bytes) {
  uintptr_t begin = ((uintptr_t)block + KINRT_HUGE_PAGE_BYTES - 1) &
                    -(uintptr_t)KINRT_HUGE_PAGE_BYTES;
  uintptr_t end = ((uintptr_t)block + bytes) & -(uintptr_t)KINRT_PAGE_BYTES;
  if (end >= begin + KINRT_HUGE_PAGE_BYTES)
    madvise((void *)begin, end - begin, MADV_HUGEPAGE);
}

KIN_EXPORT void *kin_alloc(size_t bytes) {
  kinrt_thread *self = &kinrt_self;
  if (self->scope && !self->ledger)
    self->ledger = open_ledger(self);
  kinrt_ledger *ledger = self->scope ? self->ledger : NULL;
  if (self->scope && !ledger)
    return NULL;
  void *block = ledger ? take_spare(self->scope, ledger, bytes) : NULL;
  if (!block) {
    block = malloc(bytes ? bytes : 1);
    if (!block || (ledger && !kinrt_ledger_insert(ledger, block))) {
      free(block);
      return NULL;
    }
    kinrt_advise_huge_pages(block, bytes);
  }
  if (ledger)
    atomic_store_explicit(
        &ledger->recent[ledger->num_allocated++ % KINRT_RECENT_BLOCKS], block,
        memory_order_relaxed);
  return block;
}

KIN_EXPORT void kin_free(void *block) {
  if (!kinrt_is_real_block(block))
    return;
  kinrt_thread *self = &kinrt_self;
  if (self->scope && kinrt_first_resource(self->scope) &&
      kinrt_free_temporary(block))
    return;
  if (self->scope && self->ledger && remove_recent(self->ledger, block)) {
    free_spare(self->scope, self->ledger);
    self->ledger->spare = block;
    return;
  }
  // A nested call may free what an enclosing one allocated.
  kinrt_ledger *likely = self->ledger;
  for (kinrt_scope *scope = self->scope; scope && !forget(scope, likely, block);
       scope = scope->parent)
    likely = NULL;
  free(block);
}

KIN_EXPORT int kin_claim(void *block) {
  kinrt_thread *self = &kinrt_self;
  return block && self->scope && forget(self->scope, self->ledger, block);
}

//===- ModuleMemory.c - Memory that outlives a call -----------------------===//
//
// Each thread of a call takes an arena from the module, and the end of the call
// gives it back. A temporary gets the first gap in it that is large enough. One
// that lies past the end goes to the heap, and the arena grows before the next
// call, which then neither allocates nor touches a new page.
//
// A constant is computed by the first call that needs it. No lock is held, so
// calls that race each compute it, and all but one drop their copy.
//
//===----------------------------------------------------------------------===//

#include "ModuleMemory.h"
#include "Call.h"
#include "Tuning.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/// The place of a temporary that is alive.
typedef struct extent {
  size_t begin, end;
  /// It is on the heap if `end` is past the arena's capacity.
  char *block;
} extent;

typedef struct arena {
  /// Other threads read these four, to find their own arenas.
  kinrt_resource resource;
  const kinrt_thread *owner;
  struct module_state *module;
  int slot;

  alignas(KINRT_CACHE_LINE) char *bytes;
  size_t capacity;
  /// The capacity that would have held every temporary so far.
  size_t needed;
  int num_alive;
  /// In the order of their places.
  extent alive[KINRT_MAX_TEMPORARIES];
} arena;

/// It stands right before the constant's elements.
typedef struct constant_header {
  void *block;
  _Atomic(void *) *slot;
  struct constant_header *next;
  void (*release)(void *constant);
} constant_header;

enum { NUM_SLOTS = KIN_MODULE_MEMORY_WORDS - 2 };

typedef struct module_state {
  /// The arenas that are in use.
  _Atomic intptr_t users;
  _Atomic(constant_header *) constants;
  _Atomic(arena *) idle[NUM_SLOTS];
} module_state;

_Static_assert(sizeof(module_state) == sizeof(kin_module_memory),
               "generated code makes room for the state");

static uintptr_t align_up(uintptr_t number, uintptr_t alignment) {
  return (number + alignment - 1) & ~(alignment - 1);
}

//===----------------------------------------------------------------------===//
// Arenas
//===----------------------------------------------------------------------===//

static void destroy(arena *unused) {
  if (unused)
    free(unused->bytes);
  free(unused);
}

static void grow(arena *self) {
  // Sizes that rise from call to call would otherwise move it every time.
  size_t capacity = self->needed + (self->capacity / 8);
  size_t alignment = capacity < KINRT_HUGE_PAGE_BYTES ? KINRT_CACHE_LINE
                                                      : KINRT_HUGE_PAGE_BYTES;
  capacity = align_up(capacity, KINRT_CACHE_LINE);
  free(self->bytes);
  void *bytes = NULL;
  if (posix_memalign(&bytes, alignment, capacity) != 0)
    self->needed = capacity = 0;
  self->bytes = bytes;
  self->capacity = capacity;
  kinrt_advise_huge_pages(bytes, capacity);
  for (size_t at = 0; at < capacity && at < KINRT_TOUCHED_ARENA_BYTES;
       at += KINRT_PAGE_BYTES)
    self->bytes[at] = 0;
}

static void finish_arena(kinrt_resource *resource) {}

/// If the call has failed, it frees the temporaries that were on the heap.
static void release_arena(kinrt_resource *resource, bool has_failed) {
  arena *self = (arena *)resource;
  module_state *module = self->module;
  self->num_alive = 0;
  if (has_failed)
    self->needed = self->capacity;
  if (self->needed > self->capacity)
    grow(self);
  // Its own slot comes first, so that each user meets the same arena again.
  for (int i = 0, first = self->slot; self && i < NUM_SLOTS; ++i) {
    arena *none = NULL;
    if (atomic_compare_exchange_strong(&module->idle[(first + i) % NUM_SLOTS],
                                       &none, self))
      self = NULL;
  }
  destroy(self);
  atomic_fetch_sub(&module->users, 1);
}

static arena *find_arena(const kinrt_thread *thread) {
  for (kinrt_resource *each = kinrt_first_resource(thread->scope); each;
       each = each->next)
    if (each->release == release_arena && ((arena *)each)->owner == thread)
      return (arena *)each;
  return NULL;
}

/// This thread's arena in the current call; null if there can be none.
static arena *open_arena(module_state *module) {
  const kinrt_thread *thread = &kinrt_self;
  arena *self = thread->scope ? find_arena(thread) : NULL;
  if (self || !thread->scope)
    return self;
  int slot = -1;
  while (!self && ++slot < NUM_SLOTS)
    if (atomic_load_explicit(&module->idle[slot], memory_order_relaxed))
      self = atomic_exchange(&module->idle[slot], NULL);
  bool is_new = !self;
  if (is_new)
    self = aligned_alloc(alignof(arena), sizeof *self);
  if (!self)
    return NULL;
  int rank = (int)(atomic_fetch_add(&module->users, 1) % NUM_SLOTS);
  if (is_new)
    memset(self, 0, offsetof(arena, alive));
  self->resource = (kinrt_resource){NULL, finish_arena, release_arena};
  self->owner = thread;
  self->module = module;
  self->slot = is_new ? rank : slot;
  kinrt_add_resource(thread->scope, &self->resource);
  return self;
}

KIN_EXPORT void *kin_alloc_temporary(kin_module_memory *module, size_t bytes) {
  arena *self = open_arena((module_state *)module);
  // A block on the heap needs the extra line, to be aligned.
  size_t size = align_up(bytes, KINRT_CACHE_LINE) + KINRT_CACHE_LINE;
  if (!self || self->num_alive == KINRT_MAX_TEMPORARIES)
    return kin_alloc(size);

  int place = 0;
  size_t begin = 0;
  for (; place < self->num_alive && self->alive[place].begin - begin < size;
       ++place)
    begin = self->alive[place].end;
  size_t end = begin + size;
  char *block = end <= self->capacity ? self->bytes + begin : kin_alloc(size);
  if (!block)
    return NULL;
  memmove(&self->alive[place + 1], &self->alive[place],
          (self->num_alive++ - place) * sizeof(extent));
  self->alive[place] = (extent){begin, end, block};
  if (end > self->needed)
    self->needed = end;
  return block;
}

bool kinrt_free_temporary(const void *block) {
  arena *self = find_arena(&kinrt_self);
  for (int place = 0; self && place < self->num_alive; ++place) {
    if (self->alive[place].block != block)
      continue;
    bool is_inside = self->alive[place].end <= self->capacity;
    memmove(&self->alive[place], &self->alive[place + 1],
            (--self->num_alive - place) * sizeof(extent));
    return is_inside;
  }
  return false;
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

KIN_EXPORT void *kin_find_constant(kin_module_memory *module, void *slot) {
  // The arena counts this call among the module's users.
  open_arena((module_state *)module);
  return atomic_load_explicit((_Atomic(void *) *)slot, memory_order_acquire);
}

KIN_EXPORT void *kin_alloc_constant(size_t bytes) {
  char *block = kin_alloc(bytes + sizeof(constant_header) + KINRT_CACHE_LINE);
  if (!block)
    return NULL;
  constant_header *elements = (constant_header *)align_up(
      (uintptr_t)block + sizeof(constant_header), KINRT_CACHE_LINE);
  elements[-1].block = block;
  return elements;
}

void *kinrt_keep_constant(kin_module_memory *module, void *slot, void *constant,
                          void (*release)(void *)) {
  constant_header *header = (constant_header *)constant - 1;
  void *earlier = NULL;
  if (!atomic_compare_exchange_strong((_Atomic(void *) *)slot, &earlier,
                                      constant)) {
    if (release)
      release(constant);
    kin_free(header->block);
    return earlier;
  }
  kin_claim(header->block);
  header->slot = slot;
  header->release = release;
  header->next = atomic_exchange(&((module_state *)module)->constants, header);
  return constant;
}

KIN_EXPORT void *kin_keep_constant(kin_module_memory *module, void *slot,
                                   void *constant) {
  return kinrt_keep_constant(module, slot, constant, NULL);
}

KIN_EXPORT void kin_release_module_memory(kin_module_memory *module) {
  module_state *state = (module_state *)module;
  // A library's destructor also runs at exit, when threads may still be at
  // work.
  if (atomic_load(&state->users) > 0)
    return;
  for (int slot = 0; slot < NUM_SLOTS; ++slot)
    destroy(atomic_exchange(&state->idle[slot], NULL));
  constant_header *header = atomic_exchange(&state->constants, NULL);
  while (header) {
    constant_header *next = header->next;
    atomic_store(header->slot, NULL);
    if (header->release)
      header->release(header + 1);
    free(header->block);
    header = next;
  }
}

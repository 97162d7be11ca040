//===- MapRun.c - Feeding tiles to a map's loop ---------------------------===//

#include "Copy.h"
#include "Map.h"
#include "Runtime/Core/Call.h"
#include "Runtime/Core/Tuning.h"

#include <stdlib.h>
#include <string.h>

/// One array's state while a thread works through a chunk.
typedef struct cursor {
  /// The tile's first element.
  char *origin;
  char *buffer;
  /// The run that an input's buffer holds. A broadcast input often needs the
  /// same one again.
  const char *held;
  int64_t held_extent;
} cursor;

/// A tile, which is smaller than the plan's at the edges of the nest.
typedef struct tile {
  /// Its first index in each dimension from `cut` outwards.
  int64_t indices[KINRT_MAX_RANK];
  int64_t cut_extent;
  int64_t band_extent;
} tile;

//===----------------------------------------------------------------------===//
// The loop
//===----------------------------------------------------------------------===//

/// Array `i`'s run, from `skipped` elements after `data`.
static kin_run make_run(const kinrt_map *map, int64_t i, char *data,
                        int64_t skipped) {
  const kinrt_operand *operand = &map->operands[i];
  int64_t stride = i < map->num_inputs ? operand->layout : 1;
  return (kin_run){data + (skipped * stride * operand->view.element_bytes),
                   operand->layout};
}

/// Only whole cache lines can be streamed. This returns how many elements come
/// before the first, and prefetches the lines of the last vector: an ordinary
/// store that misses would hold up the streamed ones behind it.
static int64_t prepare_streams(const kinrt_map *map, const kin_run *runs,
                               int64_t count) {
  for (int64_t i = map->streamed; i < map->num_arrays; ++i) {
    uintptr_t end =
        (uintptr_t)runs[i].data + (count * map->operands[i].view.element_bytes);
    for (int back = 1; back <= KINRT_TAIL_BYTES; back += KINRT_CACHE_LINE)
      __builtin_prefetch((const void *)(end - back), /*rw=*/1);
  }
  int64_t head =
      (-(intptr_t)runs[map->streamed].data & (KINRT_CACHE_LINE - 1)) /
      map->operands[map->streamed].view.element_bytes;
  return head < count ? head : 0;
}

/// Runs the loop, and returns the position of its failure if there was one.
static int64_t call_loop(const kinrt_map *map, kin_run *runs, int64_t count) {
  int64_t head = map->streamed < 0 ? 0 : prepare_streams(map, runs, count);
  int64_t position = 0;
  if (head > 0) {
    map->loop(map->environment, runs, head, &position);
    if (map->can_fail && kinrt_self.status != KIN_OK)
      return position;
    for (int64_t i = 0; i < map->num_arrays; ++i)
      runs[i] = make_run(map, i, runs[i].data, head);
  }
  map->loop(map->environment, runs, count - head, &position);
  return head + position;
}

/// Orders this thread's streamed stores, which atomic operations do not.
static void finish_streaming(void) {
#if defined(__x86_64__)
  __builtin_ia32_sfence();
#endif
}

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// Copies `runs` runs, each with `extent` indices of dimension `cut`, to an
/// input's buffer or from an output's.
static KIN_NOINLINE void transfer(const kinrt_map *map, int64_t i, char *memory,
                                  char *buffer, int64_t extent, int64_t runs) {
  const kinrt_view *view = &map->operands[i].view;
  bool input = i < map->num_inputs;
  kinrt_axis axes[KINRT_MAX_RANK];
  int64_t rank = map->cut + 1 + (runs > 1);
  int64_t dense = view->element_bytes;
  for (int64_t d = 0; d < rank; ++d) {
    int64_t size = d == map->cut ? extent : runs;
    if (d < map->cut)
      size = map->sizes[d];
    axes[d] = input ? (kinrt_axis){size, dense, view->strides[d]}
                    : (kinrt_axis){size, view->strides[d], dense};
    dense *= size;
  }
  kinrt_copy_box(kinrt_native_isa(), input ? buffer : memory,
                 input ? memory : buffer, view->element_bytes, axes, rank);
}

/// Stores the first `count` elements of a failed run, so that an output holds
/// the same results whatever its strides.
static KIN_NOINLINE void store_prefix(const kinrt_map *map, int64_t i,
                                      const cursor *cursor, int64_t count) {
  const kinrt_view *view = &map->operands[i].view;
  for (int64_t element = 0; element < count; ++element) {
    char *to = cursor->origin;
    for (int64_t d = 0, rest = element; d <= map->cut; ++d) {
      to += rest % map->sizes[d] * view->strides[d];
      rest /= map->sizes[d];
    }
    memcpy(to, cursor->buffer + (element * view->element_bytes),
           (size_t)view->element_bytes);
  }
}

/// Moves a tile of each transposed array from `first` up to `end`.
static void transfer_tiles(const kinrt_map *map, const tile *tile,
                           const cursor *cursors, int64_t first, int64_t end) {
  if (map->band_extent == 1)
    return;
  for (int64_t i = first; i < end; ++i)
    if (map->operands[i].access == KINRT_BY_TILE)
      transfer(map, i, cursors[i].origin, cursors[i].buffer, tile->cut_extent,
               tile->band_extent);
}

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

static char *run_address(const kinrt_map *map, int64_t i, const cursor *cursor,
                         int64_t run) {
  if (run == 0)
    return cursor->origin;
  return cursor->origin + (run * map->operands[i].view.strides[map->cut + 1]);
}

/// Returns where the loop finds a run of array `i`, loading it if need be.
static void *open_run(const kinrt_map *map, const tile *tile, int64_t i,
                      cursor *cursor, int64_t run) {
  const kinrt_operand *operand = &map->operands[i];
  char *address = run_address(map, i, cursor, run);
  if (operand->access == KINRT_IN_PLACE)
    return address;
  if (operand->access == KINRT_BY_TILE)
    return cursor->buffer + (run * map->slice_elements * tile->cut_extent *
                             operand->view.element_bytes);
  if (i < map->num_inputs &&
      (cursor->held != address || cursor->held_extent < tile->cut_extent)) {
    if (operand->loops)
      operand->loops->gather(cursor->buffer, address, operand->view.strides[0],
                             tile->cut_extent, operand->ahead);
    else
      transfer(map, i, address, cursor->buffer, tile->cut_extent, 1);
    cursor->held = address;
    cursor->held_extent = tile->cut_extent;
  }
  return cursor->buffer;
}

/// Stores a run of output `i`, if it is in a buffer of its own.
static void close_run(const kinrt_map *map, const tile *tile, int64_t i,
                      const cursor *cursor, int64_t run) {
  if (map->operands[i].access == KINRT_BY_RUN)
    transfer(map, i, run_address(map, i, cursor, run), cursor->buffer,
             tile->cut_extent, 1);
}

/// Finishes a tile that failed at `position`, and returns the failure's index.
/// A map that can fail is in row-major order, with one run in each tile.
static int64_t abandon_tile(const kinrt_map *map, const tile *tile,
                            const cursor *cursors, int64_t position) {
  for (int64_t i = map->num_inputs; i < map->num_arrays; ++i)
    if (map->operands[i].access != KINRT_IN_PLACE)
      store_prefix(map, i, &cursors[i], position);
  int64_t slices = 0;
  for (int64_t d = map->rank - 1; d >= map->cut; --d)
    slices = (slices * map->sizes[d]) + tile->indices[d];
  return (slices * map->slice_elements) + position;
}

/// Sets a tile's extents and each array's origin from its indices.
static void locate_tile(const kinrt_map *map, tile *tile, cursor *cursors) {
  int64_t cut = map->cut;
  tile->cut_extent =
      kinrt_min(map->cut_extent, map->sizes[cut] - tile->indices[cut]);
  tile->band_extent = 1;
  if (map->band_extent > 1)
    tile->band_extent = kinrt_min(map->band_extent,
                                  map->sizes[cut + 1] - tile->indices[cut + 1]);
  for (int64_t i = 0; i < map->num_arrays; ++i) {
    const kinrt_view *view = &map->operands[i].view;
    char *origin = view->data;
    for (int64_t d = cut; d < map->rank; ++d)
      origin += tile->indices[d] * view->strides[d];
    cursors[i].origin = origin;
  }
}

static void seek_tile(const kinrt_map *map, tile *tile, int64_t number) {
  for (int64_t d = map->cut; d < map->rank; ++d) {
    int64_t extent = kinrt_tile_extent(map, d);
    int64_t tiles = kinrt_divide_up(map->sizes[d], extent);
    tile->indices[d] = number % tiles * extent;
    number /= tiles;
  }
}

static void advance_tile(const kinrt_map *map, tile *tile) {
  for (int64_t d = map->cut; d < map->rank; ++d) {
    tile->indices[d] += kinrt_tile_extent(map, d);
    if (tile->indices[d] < map->sizes[d])
      return;
    tile->indices[d] = 0;
  }
}

static void run_tiles(const kinrt_map *restrict map, char *scratch,
                      int64_t begin, int64_t end, int64_t *index) {
  cursor cursors[map->num_arrays];
  kin_run runs[map->num_arrays];
  for (int64_t i = 0; i < map->num_arrays; ++i)
    cursors[i] = (cursor){.buffer = scratch + map->operands[i].buffer_offset};

  const int32_t *status = &kinrt_self.status;
  tile tile;
  seek_tile(map, &tile, begin);
  for (int64_t number = begin; number < end; ++number) {
    locate_tile(map, &tile, cursors);
    transfer_tiles(map, &tile, cursors, 0, map->num_inputs);
    for (int64_t run = 0; run < tile.band_extent; ++run) {
      for (int64_t i = 0; i < map->num_arrays; ++i)
        runs[i] =
            make_run(map, i, open_run(map, &tile, i, &cursors[i], run), 0);
      int64_t position =
          call_loop(map, runs, map->slice_elements * tile.cut_extent);
      if (*status != KIN_OK) {
        // Any loop may find that the stack is too small for it.
        *index =
            map->can_fail ? abandon_tile(map, &tile, cursors, position) : 0;
        return;
      }
      for (int64_t i = map->num_inputs; i < map->num_arrays; ++i)
        close_run(map, &tile, i, &cursors[i], run);
    }
    transfer_tiles(map, &tile, cursors, map->num_inputs, map->num_arrays);
    advance_tile(map, &tile);
  }
}

static KIN_NOINLINE void run_with_scratch(const kinrt_map *map, int64_t begin,
                                          int64_t end, int64_t *index) {
  if (map->scratch_bytes <= KINRT_STACK_SCRATCH_BYTES &&
      kin_stack_left() >
          KINRT_STACK_SCRATCH_BYTES + KINRT_MAX_SPARE_STACK_BYTES) {
    _Alignas(KINRT_CACHE_LINE) char scratch[map->scratch_bytes + 1];
    run_tiles(map, scratch, begin, end, index);
    return;
  }
  char *scratch = aligned_alloc(KINRT_CACHE_LINE, (size_t)map->scratch_bytes);
  if (!scratch) {
    kin_fail(KIN_ERROR_OUT_OF_MEMORY, map->location,
             "out of memory: cannot allocate {0} bytes for a map's buffers",
             &map->scratch_bytes, 1);
    // A tiled map has no order, so no element is known to be done.
    *index = 0;
    return;
  }
  run_tiles(map, scratch, begin, end, index);
  free(scratch);
}

static void run_flat(const kinrt_map *map, int64_t begin, int64_t end,
                     int64_t *index) {
  kin_run runs[map->num_arrays];
  for (int64_t i = 0; i < map->num_arrays; ++i)
    runs[i] = make_run(map, i, map->operands[i].view.data, begin);
  int64_t position = call_loop(map, runs, end - begin);
  if (map->can_fail)
    *index = begin + position;
}

KIN_EXPORT void kin_map_chunk(void *plan, int64_t begin, int64_t end,
                              int64_t *index) {
  const kinrt_map *map = plan;
  if (begin >= end)
    return;
  if (map->flat)
    run_flat(map, begin, end, index);
  else
    run_with_scratch(map, begin, end, index);
  if (map->streamed >= 0)
    finish_streaming();
}

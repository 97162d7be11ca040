//===- Map.h - The plan of a map ----------------------------------*- C -*-===//
//
// A plan is a loop nest over the outputs' shape, innermost dimension first, cut
// into tiles. A tile has one or more runs, and a run is what the generated loop
// gets in one call:
//
//   dimensions before `cut`   whole, in each run
//   dimension `cut`           `cut_extent` indices in each run
//   dimension `cut + 1`       `band_extent` runs in each tile
//   the others                one index in each tile
//
// Tiles are the iterations of the parallel region, except in a flat plan, whose
// iterations are its elements.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_ARRAYS_MAP_H
#define KIN_RUNTIME_ARRAYS_MAP_H

#include "Arrays.h"
#include "CopyLoops.h"
#include "Overlap.h"

/// How an array's elements reach the loop.
typedef enum kinrt_access {
  /// The loop can take each run as it lies.
  KINRT_IN_PLACE,
  /// Each run goes through a buffer.
  KINRT_BY_RUN,
  /// Each tile goes through a buffer, because the array is transposed.
  KINRT_BY_TILE,
} kinrt_access;

typedef struct kinrt_operand {
  /// Broadcast to the nest, whose sizes it shares.
  kinrt_view view;
  /// The block that `view` points into, if an input had to be copied.
  void *copy;
  kinrt_access access;
  /// The `kin_run_layout` that the loop sees.
  int64_t layout;
  /// Where its buffer is in a thread's scratch space.
  int64_t buffer_offset;
  /// For an input that is gathered from one row at a time: its loops, and how
  /// far from each element to prefetch.
  const kinrt_copy_loops *loops;
  int64_t ahead;
} kinrt_operand;

/// One block from `kin_alloc`, which no thread writes while the map runs.
typedef struct kinrt_map {
  kin_map_plan plan;
  const kin_location *location;
  kin_map_loop loop;
  void *environment;
  int64_t num_inputs;
  int64_t num_arrays;
  bool can_fail;
  /// Whether the loop gets each chunk as one run, in place.
  bool flat;
  /// The first output that is streamed, or -1.
  int64_t streamed;

  int64_t rank;
  int64_t *sizes;
  int64_t cut;
  int64_t cut_extent;
  int64_t band_extent;
  /// The elements in the dimensions before `cut`.
  int64_t slice_elements;
  int64_t scratch_bytes;

  kinrt_operand operands[];
} kinrt_map;

/// The indices of dimension `d`, from `cut` outwards, in a whole tile.
static inline int64_t kinrt_tile_extent(const kinrt_map *map, int64_t d) {
  if (d == map->cut)
    return map->cut_extent;
  return d == map->cut + 1 ? map->band_extent : 1;
}

/// Puts the dimensions in the first output's order in memory, and makes its
/// strides positive.
void kinrt_order_nest(kinrt_map *map);

/// Merges dimensions, cuts the nest of `count` elements into tiles, and chooses
/// each array's access.
void kinrt_tile_nest(kinrt_map *map, int64_t count, int64_t grain);

#endif // KIN_RUNTIME_ARRAYS_MAP_H

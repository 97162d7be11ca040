//===- MapNest.c - Choosing a map's loop nest -----------------------------===//

#include "Map.h"
#include "Tuning.h"

#include <string.h>

//===----------------------------------------------------------------------===//
// Ordering and merging dimensions
//===----------------------------------------------------------------------===//

static void move_entry(int64_t *entries, int64_t from, int64_t to) {
  int64_t moved = entries[from];
  for (; from > to; --from)
    entries[from] = entries[from - 1];
  entries[to] = moved;
}

/// Moves a dimension inwards.
static void move_dimension(kinrt_map *map, int64_t from, int64_t to) {
  move_entry(map->sizes, from, to);
  for (int64_t i = 0; i < map->num_arrays; ++i)
    move_entry(map->operands[i].view.strides, from, to);
}

static void flip_dimension(kinrt_map *map, int64_t d) {
  for (int64_t i = 0; i < map->num_arrays; ++i) {
    kinrt_view *view = &map->operands[i].view;
    view->data += view->strides[d] * (map->sizes[d] - 1);
    view->strides[d] = -view->strides[d];
  }
}

void kinrt_order_nest(kinrt_map *map) {
  const int64_t *strides = map->operands[map->num_inputs].view.strides;
  for (int64_t d = 0; d < map->rank; ++d) {
    if (strides[d] < 0)
      flip_dimension(map, d);
    int64_t place = d;
    while (place > 0 && strides[place - 1] > strides[d])
      --place;
    if (place != d)
      move_dimension(map, d, place);
  }
}

/// Whether every array steps through `outer` as if `inner` went on.
static bool continues(const kinrt_map *map, int64_t inner, int64_t outer) {
  for (int64_t i = 0; i < map->num_arrays; ++i) {
    const int64_t *strides = map->operands[i].view.strides;
    if (strides[outer] != strides[inner] * map->sizes[inner])
      return false;
  }
  return true;
}

static void merge_dimensions(kinrt_map *map) {
  if (map->rank < 2)
    return;
  int64_t last = 0;
  for (int64_t d = 1; d < map->rank; ++d) {
    if (continues(map, last, d))
      map->sizes[last] *= map->sizes[d];
    else
      move_dimension(map, d, ++last);
  }
  map->rank = last + 1;
  for (int64_t i = 0; i < map->num_arrays; ++i)
    map->operands[i].view.rank = map->rank;
}

//===----------------------------------------------------------------------===//
// Runs
//===----------------------------------------------------------------------===//

/// Whether the first `rank` dimensions of a view are dense.
static bool is_dense(const kinrt_view *view, int64_t rank) {
  int64_t bytes = view->element_bytes;
  for (int64_t d = 0; d < rank; ++d) {
    if (view->strides[d] != bytes)
      return false;
    bytes *= view->sizes[d];
  }
  return true;
}

static bool all_dense(const kinrt_map *map, int64_t rank) {
  for (int64_t i = 0; i < map->num_arrays; ++i)
    if (!is_dense(&map->operands[i].view, rank))
      return false;
  return true;
}

/// The most elements in a run that goes through `run_bytes` of buffers.
static int64_t buffer_capacity(const kinrt_map *map, int64_t run_bytes) {
  int64_t bytes = 0;
  for (int64_t i = 0; i < map->num_arrays; ++i)
    bytes += map->operands[i].view.element_bytes;
  bytes = kinrt_max(bytes, 1);
  return kinrt_max(run_bytes / bytes, kinrt_clamp(KINRT_MAX_RUN_BYTES / bytes,
                                                  1, KINRT_VECTOR_ELEMENTS));
}

/// Cuts dimension `cut` into runs of at most `capacity` elements, or one slice.
static void choose_extent(kinrt_map *map, int64_t capacity) {
  int64_t size = map->sizes[map->cut];
  int64_t extent = kinrt_clamp(capacity / map->slice_elements, 1, size);
  int64_t step = KINRT_VECTOR_ELEMENTS /
                 kinrt_gcd(KINRT_VECTOR_ELEMENTS, map->slice_elements);
  if (extent < size && extent > step)
    extent -= extent % step;
  map->cut_extent = extent;
}

/// Whether some input is gathered from memory while an output is streamed to
/// it.
static bool gathers_and_streams(const kinrt_map *map) {
  for (int64_t i = 0; map->stream && i < map->num_inputs; ++i) {
    const kinrt_view *view = &map->operands[i].view;
    if (view->strides[0] != 0 && !is_dense(view, 1))
      return true;
  }
  return false;
}

/// Makes a run part of one row, or a batch of short rows.
static void choose_run(kinrt_map *map, int64_t tile_limit) {
  int64_t run_bytes =
      gathers_and_streams(map) ? KINRT_GATHERED_RUN_BYTES : KINRT_RUN_BYTES;
  int64_t capacity = kinrt_min(buffer_capacity(map, run_bytes), tile_limit);
  map->cut = 0;
  map->slice_elements = 1;
  if (map->sizes[0] < KINRT_SHORT_ROW)
    while (map->cut + 1 < map->rank &&
           map->sizes[map->cut] <= capacity / 2 / map->slice_elements)
      map->slice_elements *= map->sizes[map->cut++];
  bool buffered = map->stream || !all_dense(map, map->cut + 1);
  choose_extent(map, buffered ? capacity : tile_limit);
}

//===----------------------------------------------------------------------===//
// Bands
//===----------------------------------------------------------------------===//

/// Whether a view is transposed: a run takes one element from each cache line,
/// and leaves its neighbours to the next runs along dimension `d`.
static bool is_transposed(const kinrt_map *map, const kinrt_view *view,
                          int64_t d) {
  int64_t stride = kinrt_abs(view->strides[d]);
  if (stride == 0 || stride >= KINRT_CACHE_LINE)
    return false;
  bool scattered = false;
  for (int64_t inner = 0; inner <= map->cut; ++inner)
    scattered |= kinrt_abs(view->strides[inner]) > stride;
  return scattered && !is_dense(view, map->cut + 1);
}

/// Moves next to the run a dimension along which some array is transposed.
static bool find_band(kinrt_map *map) {
  for (int64_t d = map->cut + 1; d < map->rank; ++d) {
    for (int64_t i = 0; i < map->num_arrays; ++i) {
      if (is_transposed(map, &map->operands[i].view, d)) {
        move_dimension(map, d, map->cut + 1);
        return true;
      }
    }
  }
  return false;
}

/// Groups runs into tiles that use whole cache lines of transposed arrays.
static void choose_band(kinrt_map *map, int64_t tile_limit) {
  int64_t band = map->cut + 1;
  int64_t bytes = 0;
  int64_t stride = KINRT_CACHE_LINE;
  for (int64_t i = 0; i < map->num_arrays; ++i) {
    const kinrt_view *view = &map->operands[i].view;
    if (is_transposed(map, view, band)) {
      bytes += view->element_bytes;
      stride = kinrt_min(stride, kinrt_abs(view->strides[band]));
    }
  }
  int64_t capacity =
      kinrt_min(KINRT_TILE_BYTES / kinrt_max(bytes, 1), tile_limit);
  int64_t runs = kinrt_min(KINRT_BAND_BYTES / stride, map->sizes[band]);
  int64_t run =
      kinrt_min(buffer_capacity(map, KINRT_TILED_RUN_BYTES), tile_limit);
  choose_extent(
      map, kinrt_min(run, kinrt_max(capacity / runs, KINRT_VECTOR_ELEMENTS)));
  run = map->slice_elements * map->cut_extent;
  map->band_extent = kinrt_clamp(capacity / run, 1, runs);
}

//===----------------------------------------------------------------------===//
// Access to each array
//===----------------------------------------------------------------------===//

/// The elements of a view, not counting those that it broadcasts.
static int64_t count_distinct(const kinrt_view *view) {
  int64_t count = 1;
  for (int64_t d = 0; d < view->rank; ++d)
    count *= view->strides[d] != 0 ? view->sizes[d] : 1;
  return count;
}

/// Streaming an output saves reading it, unless it is also an input.
static bool gains_from_streaming(const kinrt_map *map,
                                 const kinrt_view *output) {
  for (int64_t i = 0; i < map->num_inputs; ++i)
    if (map->operands[i].view.data == output->data)
      return false;
  return is_dense(output, 1);
}

/// Streams if an output would leave the cache before anything could read it.
static kinrt_stream choose_stream(const kinrt_map *map, int64_t count) {
  if (count < KINRT_VECTOR_ELEMENTS)
    return NULL;
  int64_t bytes = 0;
  for (int64_t i = 0; i < map->num_arrays; ++i) {
    const kinrt_view *view = &map->operands[i].view;
    bytes += count_distinct(view) * view->element_bytes;
  }
  if (bytes < KINRT_STREAM_BYTES)
    return NULL;
  for (int64_t i = map->num_inputs; i < map->num_arrays; ++i)
    if (gains_from_streaming(map, &map->operands[i].view))
      return kinrt_kernels_for(kinrt_native_isa())->stream;
  return NULL;
}

static void choose_access(kinrt_map *map) {
  int64_t run = map->slice_elements * map->cut_extent;
  int64_t run_rank = map->cut + (map->cut_extent > 1);
  map->scratch_bytes = 0;
  for (int64_t i = 0; i < map->num_arrays; ++i) {
    kinrt_operand *operand = &map->operands[i];
    const kinrt_view *view = &operand->view;
    int64_t elements = 0;
    if (is_dense(view, run_rank)) {
      bool streamed = map->stream && i >= map->num_inputs &&
                      run * view->element_bytes >= KINRT_STREAM_RUN_BYTES &&
                      gains_from_streaming(map, view);
      operand->access = streamed ? KINRT_STREAMED : KINRT_IN_PLACE;
      elements = streamed ? run : 0;
    } else if (map->band_extent > 1 && is_transposed(map, view, map->cut + 1)) {
      operand->access = KINRT_BY_TILE;
      elements = run * map->band_extent;
    } else {
      operand->access = KINRT_BY_RUN;
      elements = run;
    }
    operand->buffer_offset = map->scratch_bytes;
    map->scratch_bytes +=
        kinrt_round_up(elements * view->element_bytes, KINRT_CACHE_LINE);
  }
}

static bool same_strides(const kinrt_view *a, const kinrt_view *b) {
  return memcmp(a->strides, b->strides, a->rank * sizeof(int64_t)) == 0;
}

/// Lets each input that is gathered from a row prefetch the gather after it.
/// Where that is another array's, two streams from memory are then in flight.
static void choose_prefetches(kinrt_map *map, int64_t count) {
  kinrt_operand *inputs = map->operands;
  for (int64_t i = 0; i < map->num_inputs; ++i) {
    const kinrt_view *view = &inputs[i].view;
    inputs[i].sequential =
        inputs[i].access == KINRT_IN_PLACE && count_distinct(view) == count;
    inputs[i].kernels = NULL;
    if (map->cut > 0 || inputs[i].access != KINRT_BY_RUN)
      continue;
    inputs[i].kernels =
        kinrt_kernels_for_width(kinrt_native_isa(), view->element_bytes);
    int64_t next = i;
    do
      next = (next + 1) % map->num_inputs;
    while (!same_strides(view, &inputs[next].view));
    inputs[i].ahead = (intptr_t)inputs[next].view.data - (intptr_t)view->data;
    if (next <= i)
      inputs[i].ahead += map->cut_extent * view->strides[0];
  }
}

void kinrt_tile_nest(kinrt_map *map, int64_t count, int64_t grain) {
  merge_dimensions(map);
  map->stream = choose_stream(map, count);
  map->flat = !map->stream && all_dense(map, map->rank);
  if (map->flat) {
    map->plan = (kin_map_plan){count, grain};
    return;
  }

  int64_t tile_limit = kinrt_max(grain, count / KINRT_MIN_TILES);
  choose_run(map, tile_limit);
  map->band_extent = 1;
  if (!map->can_fail && find_band(map))
    choose_band(map, tile_limit);
  choose_access(map);
  choose_prefetches(map, count);

  int64_t tiles = 1;
  for (int64_t d = map->cut; d < map->rank; ++d)
    tiles *= kinrt_divide_up(map->sizes[d], kinrt_tile_extent(map, d));
  map->plan = (kin_map_plan){tiles, kinrt_divide_up(grain, count / tiles)};
}

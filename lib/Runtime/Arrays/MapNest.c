//===- MapNest.c - Choosing a map's loop nest -----------------------------===//
//
// The generated loop is fastest on long, contiguous runs, so the plan orders
// and merges dimensions to make them, and buffers the arrays that have none.
// For C-order matrices:
//
//   y[:] = x + 1        The dimensions merge into one, and the plan is flat.
//   y[:] = x[:, ::3]    A run is part of a row, and x is gathered for each run.
//   y[:] = x.T          A run reads one element from each cache line of x. So a
//                       band of adjacent runs is transposed at once, as a tile.
//
//===----------------------------------------------------------------------===//

#include "Map.h"
#include "Runtime/Core/Tuning.h"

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

/// The layout in which the loop can take the first `rank` dimensions of array
/// `i` in place, or -1.
static int64_t find_layout(const kinrt_map *map, int64_t i, int64_t rank) {
  const kinrt_view *view = &map->operands[i].view;
  if (is_dense(view, rank))
    return KIN_RUN_DENSE;
  if (i >= map->num_inputs)
    return -1;
  if (rank == 1 && view->strides[0] == 2 * view->element_bytes)
    return KIN_RUN_ALTERNATE;
  for (int64_t d = 0; d < rank; ++d)
    if (view->strides[d] != 0)
      return -1;
  return KIN_RUN_BROADCAST;
}

static bool all_in_place(const kinrt_map *map, int64_t rank) {
  for (int64_t i = 0; i < map->num_arrays; ++i)
    if (find_layout(map, i, rank) < 0)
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

/// Makes a run part of one row, or a batch of short rows.
static void choose_run(kinrt_map *map, int64_t tile_limit) {
  int64_t capacity =
      kinrt_min(buffer_capacity(map, KINRT_RUN_BYTES), tile_limit);
  map->cut = 0;
  map->slice_elements = 1;
  if (map->sizes[0] < KINRT_SHORT_ROW)
    while (map->cut + 1 < map->rank &&
           map->sizes[map->cut] <= capacity / 2 / map->slice_elements)
      map->slice_elements *= map->sizes[map->cut++];
  choose_extent(map, all_in_place(map, map->cut + 1) ? tile_limit : capacity);
}

//===----------------------------------------------------------------------===//
// Bands
//===----------------------------------------------------------------------===//

/// Whether a view is transposed: a run takes one element from each cache line,
/// and leaves its neighbours to the next runs along dimension `d`.
static bool is_transposed(const kinrt_map *map, int64_t i, int64_t d) {
  const kinrt_view *view = &map->operands[i].view;
  int64_t stride = kinrt_abs(view->strides[d]);
  if (stride == 0 || stride >= KINRT_CACHE_LINE)
    return false;
  bool scattered = false;
  for (int64_t inner = 0; inner <= map->cut; ++inner)
    scattered |= kinrt_abs(view->strides[inner]) > stride;
  return scattered && find_layout(map, i, map->cut + 1) < 0;
}

/// Moves next to the run a dimension along which some array is transposed.
static bool find_band(kinrt_map *map) {
  for (int64_t d = map->cut + 1; d < map->rank; ++d) {
    for (int64_t i = 0; i < map->num_arrays; ++i) {
      if (is_transposed(map, i, d)) {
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
    if (is_transposed(map, i, band)) {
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

static bool is_also_input(const kinrt_map *map, const kinrt_view *output) {
  for (int64_t i = 0; i < map->num_inputs; ++i)
    if (map->operands[i].view.data == output->data)
      return true;
  return false;
}

/// Streams the outputs if they would leave the cache before anything could read
/// them. That saves reading the lines that they replace.
static void choose_streams(kinrt_map *map, int64_t run) {
  map->streamed = -1;
  if (run < KINRT_VECTOR_ELEMENTS)
    return;
  int64_t bytes = 0;
  for (int64_t i = 0; i < map->num_arrays; ++i) {
    const kinrt_view *view = &map->operands[i].view;
    bytes += count_distinct(view) * view->element_bytes;
  }
  if (bytes < KINRT_STREAM_BYTES)
    return;
  for (int64_t i = map->num_arrays - 1; i >= map->num_inputs; --i) {
    kinrt_operand *output = &map->operands[i];
    if (output->access == KINRT_IN_PLACE &&
        !is_also_input(map, &output->view) &&
        run * output->view.element_bytes >= KINRT_STREAM_RUN_BYTES) {
      output->layout = KIN_RUN_STREAMED;
      map->streamed = i;
    }
  }
}

/// For runs of `run` elements, which span the first `rank` dimensions.
static void choose_access(kinrt_map *map, int64_t run, int64_t rank) {
  map->scratch_bytes = 0;
  for (int64_t i = 0; i < map->num_arrays; ++i) {
    kinrt_operand *operand = &map->operands[i];
    operand->access = KINRT_IN_PLACE;
    operand->layout = find_layout(map, i, rank);
    operand->buffer_offset = map->scratch_bytes;
    if (operand->layout >= 0)
      continue;
    bool tiled = map->band_extent > 1 && is_transposed(map, i, map->cut + 1);
    operand->access = tiled ? KINRT_BY_TILE : KINRT_BY_RUN;
    operand->layout = KIN_RUN_DENSE;
    int64_t elements = tiled ? run * map->band_extent : run;
    map->scratch_bytes += kinrt_round_up(elements * operand->view.element_bytes,
                                         KINRT_CACHE_LINE);
  }
  choose_streams(map, run);
}

/// While an input's row is gathered, prefetches the row that is gathered next.
/// If that is another array's, two streams from memory are then in flight.
static void choose_prefetches(kinrt_map *map) {
  kinrt_operand *inputs = map->operands;
  for (int64_t i = 0; i < map->num_inputs; ++i) {
    const kinrt_view *view = &inputs[i].view;
    inputs[i].loops = NULL;
    if (map->cut > 0 || inputs[i].access != KINRT_BY_RUN)
      continue;
    inputs[i].loops =
        kinrt_find_copy_loops(kinrt_native_isa(), view->element_bytes);
    int64_t next = i;
    do
      next = (next + 1) % map->num_inputs;
    while (!kinrt_same_strides(view, &inputs[next].view));
    inputs[i].ahead = (intptr_t)inputs[next].view.data - (intptr_t)view->data;
    if (next <= i)
      inputs[i].ahead += map->cut_extent * view->strides[0];
  }
}

void kinrt_tile_nest(kinrt_map *map, int64_t count, int64_t grain) {
  merge_dimensions(map);
  map->flat = map->rank <= 1 && all_in_place(map, map->rank);
  if (map->flat) {
    choose_access(map, count, map->rank);
    map->plan = (kin_map_plan){count, grain};
    return;
  }

  int64_t tile_limit = kinrt_max(grain, count / KINRT_MIN_TILES);
  choose_run(map, tile_limit);
  map->band_extent = 1;
  if (!map->can_fail && find_band(map))
    choose_band(map, kinrt_max(grain, count / KINRT_MIN_TRANSPOSED_TILES));
  choose_access(map, map->slice_elements * map->cut_extent,
                map->cut + (map->cut_extent > 1));
  choose_prefetches(map);

  int64_t tiles = 1;
  for (int64_t d = map->cut; d < map->rank; ++d)
    tiles *= kinrt_divide_up(map->sizes[d], kinrt_tile_extent(map, d));
  map->plan = (kin_map_plan){tiles, kinrt_divide_up(grain, count / tiles)};
}

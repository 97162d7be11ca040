//===- Map.c - Checking a map's arrays ------------------------------------===//
//
// This checks shapes and overlap, and copies the inputs that the map would
// overwrite. MapNest.c then plans the loops, and MapRun.c runs them. For code
// that cannot call the runtime, Codegen/Maps emits the same rules as IR.
//
//===----------------------------------------------------------------------===//

#include "Map.h"
#include "Copy.h"
#include "Description.h"
#include "Runtime/Core/Call.h"
#include "Runtime/Core/Tuning.h"

/// A map as generated code describes it.
typedef struct request {
  const kin_location *location;
  const int64_t *arrays;
  int64_t num_inputs;
  int64_t num_arrays;
  /// The first output, which gives the map its shape.
  kinrt_array shape;
} request;

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

/// Appends "input array 2 of shape (3)".
static void append_array(kin_error *error, const request *request,
                         int64_t position, bool with_strides) {
  kinrt_array array =
      kinrt_decode(kinrt_skip_arrays(request->arrays, position));
  bool input = position < request->num_inputs;
  kinrt_append_text(error, input ? "input array " : "output array ");
  kinrt_append_number(error, position + 1 - (input ? 0 : request->num_inputs));
  kinrt_append_text(error, " of shape ");
  kinrt_append_tuple(error, array.sizes, array.rank);
  if (with_strides) {
    kinrt_append_text(error, " and strides ");
    kinrt_append_tuple(error, array.strides, array.rank);
  }
}

static KIN_NOINLINE void fail_shape(const request *request, int64_t position) {
  kin_error *error = kinrt_begin_failure(KIN_ERROR_SHAPE, request->location);
  kinrt_append_text(error, "cannot broadcast ");
  append_array(error, request, position, /*with_strides=*/false);
  kinrt_append_text(error, position < request->num_inputs
                               ? " to the output's shape "
                               : " to the first output's shape ");
  kinrt_append_tuple(error, request->shape.sizes, request->shape.rank);
}

static KIN_NOINLINE void fail_negative_size(const request *request) {
  kin_error *error = kinrt_begin_failure(KIN_ERROR_SHAPE, request->location);
  kinrt_append_text(error, "cannot broadcast to ");
  append_array(error, request, request->num_inputs, /*with_strides=*/false);
  kinrt_append_text(error, ", which has a negative size");
}

/// Reports that two outputs overlap, or that one overlaps itself.
static KIN_NOINLINE void fail_overlap(const request *request, int64_t position,
                                      int64_t other, kinrt_overlap found) {
  bool certain = found == KINRT_OVERLAPPING;
  kin_error *error = kinrt_begin_failure(
      certain ? KIN_ERROR_OVERLAP : KIN_ERROR_OUT_OF_MEMORY, request->location);
  if (!certain)
    kinrt_append_text(error, "out of memory while checking whether ");
  // The verb comes first so that long shapes cannot push it out.
  kinrt_append_text(error, other == position ? "elements overlap within "
                                             : "outputs overlap: ");
  if (other != position) {
    append_array(error, request, other, /*with_strides=*/true);
    kinrt_append_text(error, ", and ");
  }
  append_array(error, request, position, /*with_strides=*/true);
}

/// `kin_alloc`, except that it records a failure.
static void *allocate(const request *request, int64_t bytes,
                      const char *message) {
  void *block = kin_alloc((size_t)bytes);
  if (!block)
    kin_fail(KIN_ERROR_OUT_OF_MEMORY, request->location, message, &bytes, 1);
  return block;
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

static bool fits_shape(const kinrt_array *array, const kinrt_array *shape,
                       bool input) {
  int64_t missing = shape->rank - array->rank;
  if (missing < 0 || (missing > 0 && !input))
    return false;
  for (int64_t d = 0; d < array->rank; ++d)
    if (array->sizes[d] != shape->sizes[missing + d] &&
        (array->sizes[d] != 1 || !input))
      return false;
  return true;
}

/// Returns the number of elements, or -1 after recording a failure.
static int64_t check_shapes(const request *request) {
  const kinrt_array *shape = &request->shape;
  const int64_t *words = request->arrays;
  for (int64_t i = 0; i < request->num_arrays; ++i) {
    kinrt_array array = kinrt_decode(words);
    if (!fits_shape(&array, shape, i < request->num_inputs)) {
      fail_shape(request, i);
      return -1;
    }
    words = kinrt_skip_arrays(words, 1);
  }

  int64_t count = 1;
  bool empty = false;
  bool overflow = false;
  for (int64_t d = 0; d < shape->rank; ++d) {
    if (shape->sizes[d] < 0) {
      fail_negative_size(request);
      return -1;
    }
    empty |= shape->sizes[d] == 0;
    overflow |= __builtin_mul_overflow(count, shape->sizes[d], &count);
  }
  if (overflow && !empty) {
    // There are more elements than addresses.
    fail_overlap(request, request->num_inputs, request->num_inputs,
                 KINRT_OVERLAPPING);
    return -1;
  }
  return count;
}

/// Allocates a map whose nest is the shape without its dimensions of size one.
static kinrt_map *create_map(const request *request) {
  const kinrt_array *shape = &request->shape;
  int64_t num_arrays = request->num_arrays;
  int64_t rank = 0;
  for (int64_t d = 0; d < shape->rank; ++d)
    rank += shape->sizes[d] > 1;
  size_t bytes = sizeof(kinrt_map) + (num_arrays * sizeof(kinrt_operand)) +
                 ((num_arrays + 1) * rank * sizeof(int64_t));
  kinrt_map *map = allocate(request, (int64_t)bytes,
                            "cannot allocate {0} bytes to plan a map");
  if (!map)
    return NULL;
  map->num_inputs = request->num_inputs;
  map->num_arrays = num_arrays;
  map->rank = rank;

  int64_t *next = map->sizes = (int64_t *)&map->operands[num_arrays];
  for (int64_t d = shape->rank - 1; d >= 0; --d)
    if (shape->sizes[d] > 1)
      *next++ = shape->sizes[d];

  const int64_t *words = request->arrays;
  for (int64_t i = 0; i < num_arrays; ++i) {
    kinrt_array array = kinrt_decode(words);
    map->operands[i].view =
        (kinrt_view){array.data, array.element_bytes, rank, map->sizes, next};
    map->operands[i].copy = NULL;
    for (int64_t d = shape->rank - 1, own = array.rank - 1; d >= 0; --d, --own)
      if (shape->sizes[d] > 1)
        *next++ = own >= 0 && array.sizes[own] > 1
                      ? array.strides[own] * array.element_bytes
                      : 0;
    words = kinrt_skip_arrays(words, 1);
  }
  return map;
}

//===----------------------------------------------------------------------===//
// Overlap
//===----------------------------------------------------------------------===//

static bool check_outputs(const request *request, const kinrt_map *map) {
  for (int64_t i = map->num_inputs; i < map->num_arrays; ++i) {
    const kinrt_view *view = &map->operands[i].view;
    // An output is known not to overlap itself before it meets the others.
    for (int64_t j = i; j >= map->num_inputs; --j) {
      kinrt_overlap found =
          i == j ? kinrt_decide_self_overlap(view)
                 : kinrt_decide_overlap(view, &map->operands[j].view);
      if (found != KINRT_APART) {
        fail_overlap(request, i, j, found);
        return false;
      }
    }
  }
  return true;
}

static bool is_same_view(const kinrt_view *a, const kinrt_view *b) {
  return a->data == b->data && a->element_bytes == b->element_bytes &&
         kinrt_same_strides(a, b);
}

/// Whether the map might write an element of `input` before reading it.
static bool needs_copy(const kinrt_map *map, const kinrt_view *input) {
  kinrt_span span = kinrt_span_of(input);
  for (int64_t i = map->num_inputs; i < map->num_arrays; ++i) {
    const kinrt_view *output = &map->operands[i].view;
    if (kinrt_spans_meet(span, kinrt_span_of(output)) &&
        !is_same_view(input, output) &&
        kinrt_search_overlap(output, input) != KINRT_APART)
      return true;
  }
  return false;
}

static void copy_loop(void *element_bytes, const kin_run *runs, int64_t count,
                      int64_t *position) {
  (void)position;
  int64_t bytes = *(int64_t *)element_bytes;
  kinrt_axis axis = {count, bytes, runs[0].layout * bytes};
  kinrt_copy_box(kinrt_native_isa(), runs[1].data, runs[0].data, bytes, &axis,
                 1);
}

/// Describes `view` without repeating the elements that it broadcasts, and
/// returns the word after the description.
static int64_t *encode(const kinrt_view *view, int64_t *words) {
  *words++ = (intptr_t)view->data;
  *words++ = view->element_bytes;
  *words++ = view->rank;
  for (int64_t d = view->rank - 1; d >= 0; --d, ++words) {
    words[0] = view->strides[d] == 0 ? 1 : view->sizes[d];
    words[view->rank] = view->strides[d] / view->element_bytes;
  }
  return words + view->rank;
}

/// Replaces an input by a copy that is dense in the order of the nest. The copy
/// is itself a map, so it is tiled and threaded like any other.
static KIN_NOINLINE bool copy_input(const request *request,
                                    kinrt_operand *input) {
  kinrt_view *view = &input->view;
  int64_t arrays[2 * (KINRT_HEADER_WORDS + (2 * KINRT_MAX_RANK))];
  int64_t *destination = encode(view, arrays);

  int64_t bytes = view->element_bytes;
  for (int64_t d = 0; d < view->rank; ++d) {
    if (view->strides[d] == 0)
      continue;
    view->strides[d] = bytes;
    if (__builtin_mul_overflow(bytes, view->sizes[d], &bytes))
      bytes = INT64_MAX;
  }
  view->data = input->copy =
      allocate(request, bytes,
               "cannot allocate {0} bytes to copy an input array that "
               "overlaps an output");
  if (!input->copy)
    return false;
  encode(view, destination);

  kin_map_plan *plan = kin_map_begin(
      request->location, copy_loop, &view->element_bytes, arrays, 1, 1,
      KINRT_COPY_GRAIN_BYTES / view->element_bytes, /*can_fail=*/0);
  if (!plan)
    return false;
  kin_parallel_for(kin_map_chunk, plan, plan->count, plan->grain);
  kin_map_end(plan);
  return kinrt_self.status == KIN_OK;
}

//===----------------------------------------------------------------------===//
// API
//===----------------------------------------------------------------------===//

static bool plan_nest(const request *request, kinrt_map *map, int64_t count,
                      int64_t grain) {
  if (count == 0) {
    map->plan = (kin_map_plan){0, grain};
    return true;
  }
  if (!check_outputs(request, map))
    return false;
  if (!map->can_fail)
    kinrt_order_nest(map);
  for (int64_t i = 0; i < map->num_inputs; ++i)
    if (needs_copy(map, &map->operands[i].view) &&
        !copy_input(request, &map->operands[i]))
      return false;
  kinrt_tile_nest(map, count, grain);
  return true;
}

KIN_EXPORT kin_map_plan *kin_map_begin(const kin_location *location,
                                       kin_map_loop loop, void *environment,
                                       const int64_t *arrays,
                                       int64_t num_inputs, int64_t num_outputs,
                                       int64_t grain, int64_t can_fail) {
  request request = {location, arrays, num_inputs, num_inputs + num_outputs,
                     kinrt_decode(kinrt_skip_arrays(arrays, num_inputs))};
  int64_t count = check_shapes(&request);
  kinrt_map *map = count < 0 ? NULL : create_map(&request);
  if (!map)
    return NULL;
  map->location = location;
  map->loop = loop;
  map->environment = environment;
  map->can_fail = can_fail != 0;
  if (plan_nest(&request, map, count, kinrt_max(grain, 1)))
    return &map->plan;
  kin_map_end(&map->plan);
  return NULL;
}

KIN_EXPORT void kin_map_end(kin_map_plan *plan) {
  kinrt_map *map = (kinrt_map *)plan;
  for (int64_t i = 0; i < map->num_inputs; ++i)
    if (map->operands[i].copy)
      kin_free(map->operands[i].copy);
  kin_free(map);
}

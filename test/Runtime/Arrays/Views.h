//===- Views.h - Strided arrays for the runtime's tests -----------*- C -*-===//

#ifndef KIN_TEST_RUNTIME_ARRAYS_VIEWS_H
#define KIN_TEST_RUNTIME_ARRAYS_VIEWS_H

#include "Runtime/Arrays/Arrays.h"
#include "Test.h"

enum { MAX_RANK = 80 };

typedef struct view {
  void *data;
  int64_t bytes;
  int64_t rank;
  int64_t sizes[MAX_RANK];
  int64_t strides[MAX_RANK];
} view;

static inline int64_t count_of(const view *array) {
  int64_t count = 1;
  for (int64_t d = 0; d < array->rank; ++d)
    count *= array->sizes[d];
  return count;
}

/// The element at a row-major position in `shape`, to which `array` broadcasts.
static inline unsigned char *element_at(const view *array, const view *shape,
                                        int64_t position) {
  int64_t offset = 0;
  for (int64_t d = shape->rank - 1, own = array->rank - 1; own >= 0;
       --d, --own) {
    if (array->sizes[own] != 1)
      offset += position % shape->sizes[d] * array->strides[own];
    position /= shape->sizes[d];
  }
  return (unsigned char *)array->data + (offset * array->bytes);
}

/// Gives `array` the strides of a random slice of a dense array, perhaps
/// transposed. Returns the bytes that it spans, and leaves in `*first` the
/// offset of element zero among them.
static inline int64_t random_layout(view *array, int64_t *first) {
  int64_t order[MAX_RANK];
  bool permute = one_in(2);
  for (int64_t d = 0; d < array->rank; ++d) {
    int64_t other = permute ? random_in(0, d) : d;
    order[d] = d;
    order[d] = order[other];
    order[other] = d;
  }
  bool dense = one_in(2);
  int64_t extent = 1;
  *first = 0;
  for (int64_t i = array->rank - 1; i >= 0; --i) {
    int64_t d = order[i];
    int64_t last = array->sizes[d] > 0 ? array->sizes[d] - 1 : 0;
    int64_t stride = extent * (!dense && one_in(4) ? random_in(2, 5) : 1);
    bool reverse = !dense && one_in(4);
    array->strides[d] = reverse ? -stride : stride;
    *first += reverse ? last * stride * array->bytes : 0;
    extent = (last + 1) * stride;
    extent += !dense && one_in(4) ? random_in(1, 3) : 0;
    // The stride of a single element must never be used.
    if (last == 0 && one_in(2))
      array->strides[d] = INT64_MAX;
  }
  return extent * array->bytes;
}

/// Returns the word after the description.
static inline int64_t *describe(const view *array, int64_t *words) {
  *words++ = (intptr_t)array->data;
  *words++ = array->bytes;
  *words++ = array->rank;
  for (int64_t d = 0; d < array->rank; ++d) {
    words[d] = array->sizes[d];
    words[array->rank + d] = array->strides[d];
  }
  return words + (2 * array->rank);
}

typedef struct map_call {
  kin_map_loop loop;
  void *environment;
  const view *arrays;
  int64_t num_inputs;
  int64_t num_outputs;
  int64_t grain;
  bool can_fail;
} map_call;

/// Runs a `map_call` as generated code does.
static inline void run_map(void *argument) {
  static const kin_location location = {"map.mlir", 3, 7};
  const map_call *map = argument;
  int64_t num_arrays = map->num_inputs + map->num_outputs;
  int64_t *words = kin_alloc(num_arrays * sizeof(view));
  int64_t *next = words;
  for (int64_t i = 0; i < num_arrays; ++i)
    next = describe(&map->arrays[i], next);
  kin_map_plan *plan = kin_map_begin(&location, map->loop, map->environment,
                                     words, map->num_inputs, map->num_outputs,
                                     map->grain, map->can_fail);
  EXPECT_EQ(plan == NULL, *kin_status() != KIN_OK);
  if (!plan)
    return;
  kin_parallel_for(kin_map_chunk, plan, plan->count, plan->grain);
  if (*kin_status() != KIN_OK)
    return;
  kin_map_end(plan);
  kin_free(words);
}

#endif // KIN_TEST_RUNTIME_ARRAYS_VIEWS_H

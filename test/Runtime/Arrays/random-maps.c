//===- random-maps.c - Random maps against a plain loop -------------------===//
//
// All arrays of a case lie in one arena. A plain loop computes what every byte
// of it must hold afterwards, reading the inputs from a snapshot.
//
//===----------------------------------------------------------------------===//

// RUN: %plain/random-maps
// RUN: %tsan/random-maps
// RUN: %asan/random-maps

#include "Views.h"

enum { MAX_INPUTS = 3, MAX_OUTPUTS = 3 };

typedef struct test_case {
  view arrays[MAX_INPUTS + MAX_OUTPUTS];
  int64_t num_inputs;
  int64_t num_arrays;
  unsigned char *arena;
  int64_t arena_bytes;
  /// An element fails if its hash is a multiple of this, unless it is zero.
  uint64_t failure_period;
  _Atomic int64_t elements_run;
} test_case;

static uint64_t hash_inputs(const test_case *test,
                            unsigned char *const *elements) {
  uint64_t hash = 1;
  for (int64_t i = 0; i < test->num_inputs; ++i)
    for (int64_t byte = 0; byte < test->arrays[i].bytes; ++byte)
      hash = (hash ^ elements[i][byte]) * UINT64_C(0x100000001B3);
  return hash ^ (hash >> 29);
}

/// Maps one element, and returns false if it fails.
static bool apply(const test_case *test, unsigned char *const *elements) {
  uint64_t hash = hash_inputs(test, elements);
  if (test->failure_period && hash % test->failure_period == 0)
    return false;
  for (int64_t i = test->num_inputs; i < test->num_arrays; ++i)
    for (int64_t byte = 0; byte < test->arrays[i].bytes; ++byte)
      elements[i][byte] = (unsigned char)((hash >> (byte % 8 * 8)) + byte + i);
  return true;
}

static unsigned char *run_element(const test_case *test, const kin_run *runs,
                                  int64_t i, int64_t k) {
  int64_t stride = i < test->num_inputs ? runs[i].layout : 1;
  return (unsigned char *)runs[i].data + (k * stride * test->arrays[i].bytes);
}

/// An output may lie in the gaps of an alternate input.
static void expect_runs_apart(const test_case *test, const kin_run *runs,
                              int64_t count) {
  for (int64_t i = test->num_inputs; i < test->num_arrays; ++i) {
    for (int64_t j = 0; j < i; ++j) {
      if (runs[j].layout == KIN_RUN_ALTERNATE)
        continue;
      intptr_t gap = (intptr_t)runs[j].data - (intptr_t)runs[i].data;
      int64_t extent = runs[j].layout == KIN_RUN_BROADCAST ? 1 : count;
      EXPECT((gap == 0 && j < test->num_inputs && extent == count) ||
             gap >= count * test->arrays[i].bytes ||
             -gap >= extent * test->arrays[j].bytes);
    }
  }
}

static void loop(void *environment, const kin_run *runs, int64_t count,
                 int64_t *position) {
  test_case *test = environment;
  EXPECT(count > 0);
  expect_runs_apart(test, runs, count);
  atomic_fetch_add_explicit(&test->elements_run, count, memory_order_relaxed);
  for (int64_t k = 0; k < count; ++k) {
    unsigned char *elements[MAX_INPUTS + MAX_OUTPUTS];
    for (int64_t i = 0; i < test->num_arrays; ++i)
      elements[i] = run_element(test, runs, i, k);
    if (!apply(test, elements)) {
      kin_fail(KIN_ERROR_RANGE, NULL, "unlucky", NULL, 0);
      *position = k;
      return;
    }
  }
}

static view random_shape(void) {
  static const int64_t limits[] = {1, 2, 3, 5, 9, 20, 70, 150, 3000};
  view shape = {.rank = random_in(0, 5)};
  int64_t room = one_in(10) ? 40000 : 3000;
  for (int64_t d = 0; d < shape.rank; ++d) {
    int64_t limit = RANDOM_OF(limits);
    int64_t size = random_in(1, limit < room ? limit : room);
    room /= size;
    int64_t other = random_in(0, d);
    shape.sizes[d] = shape.sizes[other];
    shape.sizes[other] = one_in(100) ? 0 : size;
  }
  return shape;
}

static view random_broadcast(const view *shape) {
  view array = {.rank = random_in(0, shape->rank)};
  for (int64_t d = 0; d < array.rank; ++d)
    array.sizes[d] = one_in(3) ? 1 : shape->sizes[shape->rank - array.rank + d];
  return array;
}

/// Outputs lie apart. An input lies apart, or anywhere, or on an output.
static void make_case(test_case *test) {
  static const int64_t widths[] = {1, 2, 4, 4, 4, 8, 8, 8, 16, 3, 24};
  view shape = random_shape();
  test->num_inputs = random_in(0, MAX_INPUTS);
  test->num_arrays =
      test->num_inputs + (one_in(3) ? random_in(2, MAX_OUTPUTS) : 1);
  int64_t offsets[MAX_INPUTS + MAX_OUTPUTS];
  int64_t end = 0;
  for (int64_t i = test->num_arrays - 1; i >= 0; --i) {
    view *array = &test->arrays[i];
    bool input = i < test->num_inputs;
    if (input && one_in(8)) {
      int64_t output = random_in(test->num_inputs, test->num_arrays - 1);
      *array = test->arrays[output];
      offsets[i] = offsets[output] + (one_in(3) ? array->bytes : 0);
      end += array->bytes;
      continue;
    }
    *array = input && one_in(3) ? random_broadcast(&shape) : shape;
    array->bytes = RANDOM_OF(widths);
    int64_t first;
    int64_t span = random_layout(array, &first);
    if (input && array->rank > 0 && one_in(10))
      array->strides[random_in(0, array->rank - 1)] = 0;
    int64_t start = input && one_in(5) ? random_in(0, end) : end;
    offsets[i] = start + first;
    end = start + span > end ? start + span : end;
  }
  test->arena_bytes = end;
  test->arena = malloc(end + 1);
  random_fill(test->arena, end);
  for (int64_t i = 0; i < test->num_arrays; ++i)
    test->arrays[i].data = test->arena + offsets[i];
  if (one_in(4))
    test->failure_period = random_in(1, (2 * count_of(&shape)) + 1);
}

/// Updates `expected`, a copy of the arena, and returns the elements that pass.
static int64_t run_plainly(const test_case *test, unsigned char *expected) {
  const view *shape = &test->arrays[test->num_inputs];
  int64_t count = count_of(shape);
  for (int64_t k = 0; k < count; ++k) {
    unsigned char *elements[MAX_INPUTS + MAX_OUTPUTS];
    for (int64_t i = 0; i < test->num_arrays; ++i) {
      elements[i] = element_at(&test->arrays[i], shape, k);
      if (i >= test->num_inputs)
        elements[i] = expected + (elements[i] - test->arena);
    }
    if (!apply(test, elements))
      return k;
  }
  return count;
}

/// Elements after a failure may or may not have run.
static void ignore_from(const test_case *test, unsigned char *expected,
                        int64_t first) {
  const view *shape = &test->arrays[test->num_inputs];
  for (int64_t k = first, count = count_of(shape); k < count; ++k) {
    for (int64_t i = test->num_inputs; i < test->num_arrays; ++i) {
      const unsigned char *element = element_at(&test->arrays[i], shape, k);
      memcpy(expected + (element - test->arena), element,
             test->arrays[i].bytes);
    }
  }
}

/// Returns whether the map failed.
static bool run_case(void) {
  static const int64_t grains[] = {1, 7, 64, 1000, 5000, INT64_MAX};
  test_case test = {0};
  make_case(&test);
  unsigned char *expected = malloc(test.arena_bytes + 1);
  memcpy(expected, test.arena, test.arena_bytes);
  int64_t count = count_of(&test.arrays[test.num_inputs]);
  int64_t passed = run_plainly(&test, expected);

  kin_set_num_threads((int32_t)random_in(1, 4));
  map_call map = {loop,
                  &test,
                  test.arrays,
                  test.num_inputs,
                  test.num_arrays - test.num_inputs,
                  RANDOM_OF(grains),
                  test.failure_period || one_in(5)};
  kin_error error;
  int code = kin_call(run_map, &map, &error);
  if (passed == count) {
    EXPECT_EQ(code, KIN_OK);
    EXPECT_EQ(test.elements_run, count);
  } else {
    EXPECT_EQ(code, KIN_ERROR_RANGE);
    EXPECT(error.has_index);
    EXPECT_EQ(error.index, passed);
    ignore_from(&test, expected, passed + 1);
  }
  EXPECT(memcmp(test.arena, expected, test.arena_bytes) == 0);
  free(expected);
  free(test.arena);
  return passed < count;
}

static void read_case(void) {
  static const int64_t widths[] = {1, 2, 4, 8, 16, 5};
  view array = random_shape();
  array.bytes = RANDOM_OF(widths);
  int64_t offset;
  int64_t span = random_layout(&array, &offset);
  if (array.rank > 0 && one_in(5))
    array.strides[random_in(0, array.rank - 1)] = 0;
  unsigned char *memory = malloc(span);
  random_fill(memory, span);
  array.data = memory + offset;

  int64_t first = one_in(3) ? 0 : random_in(0, count_of(&array));
  int64_t count = count_of(&array) - first;
  count = one_in(3) ? count : random_in(0, count);
  int64_t words[3 + (2 * MAX_RANK)];
  describe(&array, words);
  unsigned char *buffer = malloc((count * array.bytes) + 1);
  buffer[count * array.bytes] = 0x5A;
  const unsigned char *run = kin_array_read(words, first, count, buffer);
  for (int64_t k = 0; k < count; ++k)
    EXPECT(memcmp(run + (k * array.bytes),
                  element_at(&array, &array, first + k), array.bytes) == 0);
  EXPECT_EQ(buffer[count * array.bytes], 0x5A);
  free(buffer);
  free(memory);
}

int main(void) {
  start_watchdog();
  int64_t cases = num_cases(15000);
  int64_t failures = 0;
  for (int64_t seed = 0; seed < cases; ++seed) {
    seed_random(seed);
    failures += run_case();
    read_case();
  }
  EXPECT(failures > cases / 20 && failures < cases / 2);
  return 0;
}

//===- maps.c - The rules and the plans of maps ---------------------------===//

// RUN: %plain/maps
// RUN: %tsan/maps
// RUN: %asan/maps

#include "Runtime/Core/Tuning.h"
#include "Views.h"

/// What the loop saw. It adds its inputs, which are `int64_t`, into each
/// output, and fails on a negative sum.
typedef struct adder {
  int64_t num_inputs;
  int64_t num_outputs;
  _Atomic int64_t calls;
  /// The calls whose first run was at `watched`.
  const void *watched;
  _Atomic int64_t watched_calls;
} adder;

static void add_loop(void *environment, const kin_run *runs, int64_t count,
                     int64_t *position) {
  adder *self = environment;
  atomic_fetch_add_explicit(&self->calls, 1, memory_order_relaxed);
  if (runs[0].data == self->watched)
    ++self->watched_calls;
  for (int64_t k = 0; k < count; ++k) {
    int64_t sum = 0;
    for (int64_t i = 0; i < self->num_inputs; ++i)
      sum += ((const int64_t *)runs[i].data)[k * runs[i].layout];
    if (sum < 0) {
      kin_fail(KIN_ERROR_RANGE, NULL, "negative", NULL, 0);
      *position = k;
      return;
    }
    for (int64_t i = 0; i < self->num_outputs; ++i)
      ((int64_t *)runs[self->num_inputs + i].data)[k] = sum;
  }
}

static adder seen;
static kin_error error;

static int run_add(const view *arrays, int64_t num_inputs, int64_t num_outputs,
                   bool can_fail) {
  seen = (adder){num_inputs, num_outputs, 0, arrays[0].data, 0};
  map_call map = {add_loop,    &seen, arrays,  num_inputs,
                  num_outputs, 20000, can_fail};
  return kin_call(run_map, &map, &error);
}

/// Adds arrays, of which the first `num_inputs` are inputs.
#define ADD(num_inputs, ...)                                                   \
  run_add((view[]){__VA_ARGS__}, num_inputs,                                   \
          LENGTH(((view[]){__VA_ARGS__})) - (num_inputs), false)

static view vector(int64_t *data, int64_t size, int64_t stride) {
  return (view){data, 8, 1, {size}, {stride}};
}

static view matrix(int64_t *data, int64_t rows, int64_t columns,
                   int64_t row_stride, int64_t column_stride) {
  return (view){data, 8, 2, {rows, columns}, {row_stride, column_stride}};
}

static int64_t *iota(int64_t count) {
  int64_t *data = malloc(count * sizeof *data);
  for (int64_t i = 0; i < count; ++i)
    data[i] = i;
  return data;
}

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

static void expect_error(int actual, int code, const char *message) {
  EXPECT_EQ(actual, code);
  EXPECT_TEXT(error.message, message);
  EXPECT_TEXT(error.location.file, "map.mlir");
  EXPECT(!error.has_index);
  EXPECT_EQ(seen.calls, 0);
}

static void checks_shapes(void) {
  int64_t a[8] = {0};
  int64_t b[8];
  expect_error(ADD(2, vector(a, 2, 1), vector(a, 3, 1), matrix(b, 2, 2, 2, 1)),
               KIN_ERROR_SHAPE,
               "cannot broadcast input array 2 of shape (3) to the output's "
               "shape (2, 2)");
  expect_error(
      ADD(1, vector(a, 3, 1), vector(b, 1, 1)), KIN_ERROR_SHAPE,
      "cannot broadcast input array 1 of shape (3) to the output's shape (1)");
  expect_error(ADD(1, vector(a, 3, 1), matrix(b, 0, 2, 2, 1)), KIN_ERROR_SHAPE,
               "cannot broadcast input array 1 of shape (3) to the output's "
               "shape (0, 2)");
  expect_error(ADD(0, vector(a, 3, 1), vector(b, 1, 1)), KIN_ERROR_SHAPE,
               "cannot broadcast output array 2 of shape (1) to the first "
               "output's shape (3)");
  expect_error(ADD(0, vector(a, 1, 1), (view){.data = b, .bytes = 8}),
               KIN_ERROR_SHAPE,
               "cannot broadcast output array 2 of shape () to the first "
               "output's shape (1)");
  expect_error(ADD(0, vector(a, -1, 1)), KIN_ERROR_SHAPE,
               "cannot broadcast to output array 1 of shape (-1), which has a "
               "negative size");

  // Empty outputs have no elements that could overlap.
  view empty = matrix(NULL, 2, 0, 0, 0);
  EXPECT_EQ(ADD(1, vector(a, 1, 1), empty, empty), KIN_OK);
  EXPECT_EQ(seen.calls, 0);
  view vast = {.bytes = 8, .rank = MAX_RANK};
  for (int64_t d = 1; d < MAX_RANK; ++d)
    vast.sizes[d] = 1000;
  EXPECT_EQ(ADD(0, vast), KIN_OK);
  vast.sizes[0] = 2;
  EXPECT_EQ(ADD(0, vast), KIN_ERROR_OVERLAP);
}

static void checks_outputs(void) {
  int64_t a[20];
  expect_error(
      ADD(0, vector(a, 3, 0)), KIN_ERROR_OVERLAP,
      "elements overlap within output array 1 of shape (3) and strides (0)");
  expect_error(ADD(0, matrix(a, 3, 4, 3, 2)), KIN_ERROR_OVERLAP,
               "elements overlap within output array 1 of shape (3, 4) and "
               "strides (3, 2)");
  expect_error(ADD(0, vector(a, 3, 2), vector(a + 6, 3, -1)), KIN_ERROR_OVERLAP,
               "outputs overlap: output array 1 of shape (3) and strides (2), "
               "and output array 2 of shape (3) and strides (-1)");
  EXPECT_EQ(ADD(0, matrix(a, 3, 3, 3, 2)), KIN_OK);
  EXPECT_EQ(ADD(0, vector(a, 10, 2), vector(a + 1, 10, 2)), KIN_OK);
}

static void reports_exhausted_memory(void) {
  int64_t a[2];
  int64_t size = INT64_C(1) << 50;
  expect_error(ADD(1, vector(a, size, 1), vector(a + 1, size, 1)),
               KIN_ERROR_OUT_OF_MEMORY,
               "cannot allocate 9007199254740992 bytes to copy an input array "
               "that overlaps an output");

  // Too tangled to search, and too sparse for a bitmap.
  view tangle = {.data = a, .bytes = 1, .rank = 14};
  seed_random(1);
  for (int64_t d = 0; d < tangle.rank; ++d) {
    tangle.sizes[d] = 2;
    tangle.strides[d] = random_in(size, 2 * size);
  }
  EXPECT_EQ(ADD(0, tangle), KIN_ERROR_OUT_OF_MEMORY);
  EXPECT(strstr(error.message,
                "out of memory while checking whether elements overlap") ==
         error.message);
}

//===----------------------------------------------------------------------===//
// Plans
//===----------------------------------------------------------------------===//

static void shifts_as_if_from_a_copy(int64_t count) {
  int64_t *a = iota(count + 1);
  EXPECT_EQ(ADD(1, vector(a, count, 1), vector(a + 1, count, 1)), KIN_OK);
  for (int64_t i = 1; i <= count; ++i)
    EXPECT_EQ(a[i], i - 1);
  free(a);
}

static void avoids_needless_work(void) {
  int64_t *a = iota(12000);
  int64_t *b = iota(12000);
  // In place, with no copy.
  EXPECT_EQ(ADD(1, vector(a, 12000, 1), vector(a, 12000, 1)), KIN_OK);
  EXPECT(seen.calls == 1 && seen.watched_calls == 1);
  // Nor is a block of columns copied because it lies beside the output.
  EXPECT_EQ(
      ADD(1, matrix(a, 10, 100, 200, 1), matrix(a + 100, 10, 100, 200, 1)),
      KIN_OK);
  EXPECT(seen.calls == 10 && seen.watched_calls == 1);
  // Column-major and reversed arrays are one run.
  EXPECT_EQ(ADD(1, matrix(a, 100, 120, 1, 100), matrix(b, 100, 120, 1, 100)),
            KIN_OK);
  EXPECT(seen.calls == 1 && seen.watched_calls == 1);
  EXPECT_EQ(ADD(1, vector(a + 11999, 12000, -1), vector(b + 11999, 12000, -1)),
            KIN_OK);
  EXPECT_EQ(seen.calls, 1);
  // Short rows are batched.
  EXPECT_EQ(ADD(1, vector(a, 3, 1), matrix(b, 4000, 3, 3, 1)), KIN_OK);
  EXPECT(seen.calls < 50);

  int64_t words[3 + (2 * MAX_RANK)];
  view rows = matrix(a, 10, 100, 200, 1);
  describe(&rows, words);
  EXPECT(kin_array_read(words, 110, 90, b) == a + 210);
  EXPECT(kin_array_read(words, 110, 91, b) == b);
  rows.strides[0] = 100;
  describe(&rows, words);
  EXPECT(kin_array_read(words, 110, 800, b) == a + 110);
  free(a);
  free(b);
}

static void takes_any_rank(void) {
  enum { BITS = 12, COUNT = 1 << BITS };
  view in = {.data = iota(COUNT), .bytes = 8, .rank = MAX_RANK};
  view out = {.data = iota(COUNT), .bytes = 8, .rank = MAX_RANK};
  for (int64_t d = 0; d < MAX_RANK; ++d) {
    bool used = d % 6 == 0 && d / 6 < BITS;
    in.sizes[d] = out.sizes[d] = used ? 2 : 1;
    in.strides[d] = 1 << (d / 6);
    out.strides[d] = (COUNT / 2) >> (d / 6);
  }
  EXPECT_EQ(ADD(1, in, out), KIN_OK);
  for (int64_t k = 0; k < COUNT; ++k)
    EXPECT(memcmp(element_at(&in, &out, k), element_at(&out, &out, k), 8) == 0);
  free(in.data);
  free(out.data);
}

static void takes_any_number_of_arrays(void) {
  enum { INPUTS = 3000, OUTPUTS = 100, COUNT = 50 };
  int64_t *in = iota(INPUTS + (2 * COUNT));
  int64_t *out = iota((int64_t)OUTPUTS * COUNT);
  view *arrays = calloc(INPUTS + OUTPUTS, sizeof *arrays);
  for (int64_t i = 0; i < INPUTS; ++i)
    arrays[i] = vector(in + i, COUNT, 2);
  for (int64_t i = 0; i < OUTPUTS; ++i)
    arrays[INPUTS + i] = vector(out + i, COUNT, OUTPUTS);
  for (int64_t inputs = INPUTS; inputs >= 30; inputs /= 10) {
    EXPECT_EQ(run_add(arrays + INPUTS - inputs, inputs, OUTPUTS, false),
              KIN_OK);
    int64_t first = inputs * ((2 * INPUTS) - inputs - 1) / 2;
    for (int64_t k = 0; k < (int64_t)OUTPUTS * COUNT; ++k)
      EXPECT_EQ(out[k], first + (2 * inputs * (k / OUTPUTS)));
  }
  free(arrays);
  free(in);
  free(out);
}

static void copy_loop(void *bytes, const kin_run *runs, int64_t count,
                      int64_t *position) {
  int64_t size = *(int64_t *)bytes;
  for (int64_t k = 0; k < count; ++k)
    memcpy((char *)runs[1].data + (k * size),
           (char *)runs[0].data + (k * runs[0].layout * size), size);
}

static void takes_elements_larger_than_its_buffers(void) {
  int64_t words = 20000;
  int64_t bytes = 8 * words;
  int64_t *in = iota(6 * words);
  int64_t *out = iota(6 * words);
  view arrays[] = {{in, bytes, 2, {2, 3}, {1, 2}},
                   {out, bytes, 2, {2, 3}, {3, 1}}};
  map_call map = {copy_loop, &bytes, arrays, 1, 1, 100, false};
  EXPECT_EQ(kin_call(run_map, &map, NULL), KIN_OK);
  for (int64_t k = 0; k < 6; ++k)
    EXPECT_EQ(out[k * words], ((k / 3) + (2 * (k % 3))) * words);
  free(in);
  free(out);
}

/// These maps are large enough to stream their outputs.
static void handles_arrays_larger_than_the_cache(void) {
  int64_t side = 1501;
  int64_t count = side * side;
  EXPECT(3 * count * 8 >= KINRT_STREAM_BYTES);
  int64_t *in = iota(count);
  int64_t *out = iota(count + 1);
  view rows = matrix(in, side, side, side, 1);
  view result = matrix(out, side, side, side, 1);

  EXPECT_EQ(ADD(2, rows, matrix(in, side, side, 1, side), result), KIN_OK);
  for (int64_t k = 0; k < count; k += 7)
    EXPECT_EQ(out[k], ((k / side) + (k % side)) * (side + 1));

  EXPECT_EQ(ADD(3, rows, rows, matrix(in, side, 1, 1, 1), result), KIN_OK);
  for (int64_t k = 0; k < count; ++k)
    EXPECT_EQ(out[k], (2 * k) + (k / side));
  EXPECT_EQ(out[count], count);

  in[700000] = in[900000] = -1;
  EXPECT_EQ(run_add((view[]){rows, rows, result}, 2, 1, true), KIN_ERROR_RANGE);
  EXPECT_EQ(error.index, 700000);
  for (int64_t k = 0; k < 700000; ++k)
    EXPECT_EQ(out[k], 2 * k);
  free(in);
  free(out);
}

int main(void) {
  start_watchdog();
  kin_set_num_threads(3);
  checks_shapes();
  checks_outputs();
  reports_exhausted_memory();
  shifts_as_if_from_a_copy(4);
  shifts_as_if_from_a_copy(300000);
  avoids_needless_work();
  takes_any_rank();
  takes_any_number_of_arrays();
  takes_elements_larger_than_its_buffers();
  handles_arrays_larger_than_the_cache();
  return 0;
}

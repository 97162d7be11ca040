// Calls the exports of exports.mlir.

#define _POSIX_C_SOURCE 200809L

#include "exports.h"

#include "Check.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void test_scalars(void) {
  bool a;
  int8_t b;
  uint16_t c, f, g;
  int32_t d;
  int64_t e;
  float h;
  double i;
  kin_c64 j;
  kin_c128 k;
  CHECK(exports_nothing(NULL) == 0);
  CHECK(exports_scalars(true, -2, 65535, -4, INT64_MIN, 0x3C00, 0x3F80, 8, 9,
                        (kin_c64){10, 11}, (kin_c128){12, 13}, &k, &j, &i, &h,
                        &g, &f, &e, &d, &c, &b, &a, NULL) == 0);
  CHECK(a && b == -2 && c == 65535 && d == -4 && e == INT64_MIN);
  CHECK(f == 0x3C00 && g == 0x3F80 && h == 8 && i == 9);
  CHECK(j.re == 10 && j.im == 11 && k.re == 12 && k.im == 13);

  CHECK(exports_crowded(k, k, k, 0, (kin_c128){1, 2}, 3, (kin_c64){4, 5}, 6, &k,
                        &i, &j, &h, NULL) == 0);
  CHECK(k.re == 1 && k.im == 2 && i == 3 && j.re == 4 && j.im == 5 && h == 6);

  // Rounded twice, the double would be a tie, and go down.
  uint16_t bits[4];
  CHECK(exports_narrow(1.5F, 1 + 0x1p-8 + 0x1p-40, bits, bits + 1, bits + 2,
                       bits + 3, &h, NULL) == 0);
  CHECK(bits[0] == 0x3E00 && bits[1] == 0x3FC0 && h == 1.5F);
  CHECK(bits[2] == 0x3C04 && bits[3] == 0x3F81);
}

static void test_checked_types(void) {
  float data[] = {0, 1, 2, 3, 4, 5, 6, 7};
  float x = -1;
  kin_array2_f32 wide = {data, {2, 4}, {4, 1}};
  kin_array2_f32 negative = {data, {-1, 3}, {3, 1}};
  kin_array2_f32 huge = {data, {INT64_MAX, 3}, {3, 1}};
  kin_array2_f32 padded = {data, {2, 3}, {4, 1}};
  kin_array2_f32 null = {NULL, {2, 3}, {3, 1}};
  kin_array2_f32 odd = {(float *)((uintptr_t)data + 1), {2, 3}, {3, 1}};
  kin_array2_f32 right = {data, {2, 3}, {3, 1}};
  CHECK_FAILS(exports_corner(wide, &x, &error), KIN_ERROR_SHAPE,
              "argument 1 of exports_corner has type memref<?x3xf32>, but its "
              "sizes are (2, 4)");
  CHECK_FAILS(exports_corner(negative, &x, &error), KIN_ERROR_SHAPE, "(-1, 3)");
  CHECK_FAILS(exports_corner(huge, &x, &error), KIN_ERROR_SHAPE,
              "no array has");
  CHECK_FAILS(exports_corner(padded, &x, &error), KIN_ERROR_SHAPE,
              "its strides are (4, 1)");
  CHECK_FAILS(exports_corner(null, &x, &error), KIN_ERROR_SHAPE, "is null");
  CHECK_FAILS(exports_corner(odd, &x, &error), KIN_ERROR_SHAPE, "misaligned");
  CHECK_FAILS(exports_corner(right, NULL, &error), KIN_ERROR_ASSERTION,
              "the pointer for a result is null");
  CHECK(exports_corner(wide, &x, NULL) == KIN_ERROR_SHAPE && x == -1);
  CHECK(exports_corner(right, &x, NULL) == 0 && x == 5);

  // `data` is the first element, whatever the type's offset.
  kin_array0_f32 out = {&x};
  kin_array1_f32 dense = {data, {2}, {1}};
  CHECK(exports_second((kin_array1_f32){data + 1, {2}, {2}}, out, NULL) == 0);
  CHECK(x == 3);
  CHECK_FAILS(exports_second(dense, out, &error), KIN_ERROR_SHAPE, "strides");

  // A stride that is never used can be anything, and a dealloc frees nothing.
  CHECK(exports_release((kin_array1_f32){data, {1}, {99}}, NULL) == 0);
  CHECK(exports_release((kin_array1_f32){NULL, {0}, {0}}, NULL) == 0);
}

static void test_overlap(void) {
  float data[] = {0, 1, 2, 3, 4};
  const float shifted[] = {0, 0, 1, 2, 3}, reversed[] = {3, 2, 1, 0, 0};
  CHECK(exports_copy((kin_array1_f32){data, {4}, {1}},
                     (kin_array1_f32){data + 1, {4}, {1}}, NULL) == 0);
  CHECK(memcmp(data, shifted, sizeof data) == 0);
  CHECK(exports_copy((kin_array1_f32){data + 4, {5}, {-1}},
                     (kin_array1_f32){data, {5}, {1}}, NULL) == 0);
  CHECK(memcmp(data, reversed, sizeof data) == 0);
}

static void test_returned_arguments(void) {
  float data[] = {0, 1, 2, 3, 4, 5};
  const float transposed[] = {0, 3, 1, 4, 2, 5};
  kin_array2_f32 copy;
  CHECK(exports_same((kin_array2_f32){data, {3, 2}, {1, 3}}, &copy, NULL) == 0);
  CHECK(copy.sizes[0] == 3 && copy.strides[0] == 2 && copy.strides[1] == 1);
  CHECK(memcmp(copy.data, transposed, sizeof transposed) == 0);
  exports_free(copy.data);
  CHECK(exports_same((kin_array2_f32){NULL, {2, 0}, {0, 0}}, &copy, NULL) == 0);
  CHECK(copy.sizes[0] == 2 && copy.sizes[1] == 0);
  exports_free(copy.data);
  exports_free(NULL);

  // A copy still has the strides that its type fixes.
  kin_array1_f32 even = {data + 4, {3}, {-2}};
  CHECK(exports_same_strided(even, &even, NULL) == 0);
  memset(data, 0, sizeof data);
  CHECK(even.strides[0] == -2 && even.data[0] == 4 && even.data[-2] == 2);
  exports_free(even.data);

  kin_array1_f32 fresh;
  kin_array2_f32 vast = {data, {INT64_C(1) << 31, INT64_C(1) << 31}, {0, 0}};
  CHECK_FAILS(exports_too_large(vast, &fresh, &copy, &error),
              KIN_ERROR_OUT_OF_MEMORY, "cannot copy a result");
}

static void test_returned_aliases(void) {
  for (int i = 0; i < 2; ++i) {
    kin_array1_i32 table;
    CHECK(exports_global(&table, NULL) == 0 && table.data[1] == 8);
    table.data[1] = 0;
    exports_free(table.data);
  }
  kin_array1_i64 tail, first, second;
  CHECK(exports_aliases(4, &tail, &first, &second, NULL) == 0);
  CHECK(tail.sizes[0] == 3 && tail.data[0] == 1);
  tail.data[0] = -1;
  exports_free(tail.data);
  CHECK(first.data[1] == 1);
  first.data[1] = -1;
  exports_free(first.data);
  CHECK(second.data[1] == 1 && second.data[3] == 3);
  exports_free(second.data);
}

enum { COUNT = 200000 };

/// Fails at an index that depends on `seed`, and then succeeds.
static void test_errors(int seed) {
  kin_array1_i32 by = {malloc(COUNT * sizeof(int32_t)), {COUNT}, {1}};
  kin_array1_i32 out = {NULL, {0}, {0}};
  for (int i = 0; i < COUNT; ++i)
    by.data[i] = 2;
  by.data[150000 + seed] = by.data[190000] = 0;
  kin_error error;
  CHECK(exports_divide(1, by, &out, &error) == KIN_ERROR_DIVISION_BY_ZERO);
  CHECK(error.has_index && error.index == 150000 + seed && !out.data);
  CHECK(strcmp(error.location.file, "a \"b\" */ c.py") == 0);
  CHECK(error.location.line == 12 && error.location.column == 34);

  by.data[150000 + seed] = by.data[190000] = 2;
  CHECK(exports_divide(2 * seed, by, &out, &error) == 0);
  for (int i = 0; i < COUNT; ++i)
    CHECK(out.data[i] == seed);
  exports_free(out.data);
  free(by.data);
}

static void *call_often(void *seed) {
  for (int i = 0; i < 10; ++i) {
    test_errors(*(int *)seed + i);
    test_returned_aliases();
  }
  return NULL;
}

static void test_threads(void) {
  pthread_t threads[4];
  int seeds[] = {0, 100, 200, 300};
  for (int i = 0; i < 4; ++i)
    CHECK(pthread_create(&threads[i], NULL, call_often, &seeds[i]) == 0);
  for (int i = 0; i < 4; ++i)
    CHECK(pthread_join(threads[i], NULL) == 0);
}

static void test_fork(void) {
  pid_t child = fork();
  test_errors(7);
  test_returned_aliases();
  if (child == 0)
    _exit(0);
  int status = 1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void test_loaded_libraries(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  bool has_exports = false;
  for (char line[4096]; fgets(line, sizeof line, maps);) {
    has_exports |= strstr(line, "/exports.so") != NULL;
    CHECK(!strstr(line, "/libLLVM") && !strstr(line, "/libMLIR") &&
          !strstr(line, "/libKin") && !strstr(line, "/libsleef"));
  }
  CHECK(has_exports);
  fclose(maps);
}

int main(void) {
  test_scalars();
  test_checked_types();
  test_overlap();
  test_returned_arguments();
  test_returned_aliases();
  test_threads();
  test_fork();
  test_loaded_libraries();
  return 0;
}

//===- calls.c - Calls the functions of bad-input.mlir --------------------===//
//
// Each argument names one call, whose result or error is printed.
//
//===----------------------------------------------------------------------===//

#include "kin-c/Runtime.h"

#include <stdio.h>
#include <string.h>

int device_count(int64_t items, int64_t group_words, int64_t words,
                 int32_t *result, kin_error *error);
int device_on_host(int32_t *result, kin_error *error);
int device_with_f64(int32_t *result, kin_error *error);
int device_with_static_memory(int32_t *result, kin_error *error);

static int call(const char *name, int32_t *result, kin_error *error) {
  if (strcmp(name, "host") == 0)
    return device_on_host(result, error);
  if (strcmp(name, "f64") == 0)
    return device_with_f64(result, error);
  if (strcmp(name, "static") == 0)
    return device_with_static_memory(result, error);
  int64_t items = strcmp(name, "group") == 0 ? 1 << 14 : 4;
  int64_t group_words = strcmp(name, "dynamic") == 0 ? 1 << 28 : 4;
  int64_t words = strcmp(name, "huge") == 0 ? INT64_C(1) << 50 : 1;
  return device_count(items, group_words, words, result, error);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i) {
    int32_t result;
    kin_error error;
    if (call(argv[i], &result, &error) == 0)
      printf("%d\n", result);
    else
      printf("error %d on line %d: %s\n", error.code, error.location.line,
             error.message);
  }
  return 0;
}

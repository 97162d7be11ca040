// Calls the library that kin-compile makes of histogram.mlir.

#include "histogram.h"

#include <stdio.h>

static void show(kin_array1_i32 values) {
  kin_array1_i32 bins;
  kin_error error;
  if (histogram_main(values, 3, &bins, &error) != KIN_OK) {
    printf("%s:%d: %s\n", error.location.file, error.location.line,
           error.message);
    return;
  }
  printf("%d %d %d\n", bins.data[0], bins.data[1], bins.data[2]);
  histogram_free(bins.data);
}

int main(void) {
  int32_t data[] = {2, 0, 2, 2};
  show((kin_array1_i32){data, .sizes = {4}, .strides = {1}});
  show((kin_array1_i32){data, .sizes = {2}, .strides = {2}});
  return 0;
}

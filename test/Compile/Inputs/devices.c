// Calls the exports of devices.mlir.

#include "devices.h"

#include "Check.h"

static void expect(kin_device_array1_i32 array, const int32_t *values) {
  int32_t found[3];
  kin_array1_i32 host = {found, {array.sizes[0]}, {1}};
  CHECK(devices_download(array, host, NULL) == 0);
  CHECK(memcmp(found, values, array.sizes[0] * sizeof *found) == 0);
}

/// The OpenCL driver knows its blocks, and so refuses to free one twice.
static void expect_freed(kin_device_array1_i32 array) {
  CHECK_FAILS(devices_release(array, &error), KIN_ERROR_DEVICE, "not a live");
}

int main(void) {
  int32_t data[] = {2, 3, 4};
  const int32_t quotients[] = {6, 4, 3};
  kin_array1_i32 host = {data, {3}, {1}}, scratch;
  kin_device_array1_i32 by, out, copies[4];
  CHECK(devices_upload(host, &by, NULL) == 0);
  CHECK(devices_divide(12, by, &out, &scratch, NULL) == 0);
  expect(out, quotients);
  devices_free(scratch.data);
  devices_free(out.data);
  expect_freed(out);

  CHECK(devices_aliases(by, copies, copies + 1, copies + 2, copies + 3, NULL) ==
        0);
  CHECK(devices_release(by, NULL) == 0);
  expect_freed(by);
  for (int i = 0; i < 4; ++i) {
    expect(copies[i], i == 1 ? data + 1 : data);
    CHECK(devices_release(copies[i], NULL) == 0);
  }

  data[1] = 0;
  out.data = NULL;
  kin_error error;
  CHECK(devices_upload(host, &by, NULL) == 0);
  CHECK(devices_divide(12, by, &out, &scratch, &error) ==
        KIN_ERROR_DIVISION_BY_ZERO);
  CHECK(error.has_index && error.index == 1 && !out.data);
  devices_free(by.data);

  host.sizes[0] = 0;
  CHECK(devices_upload(host, &by, NULL) == 0 && by.sizes[0] == 0);
  devices_free(by.data);
  expect_freed(by);
  return 0;
}

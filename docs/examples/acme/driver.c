// Kin's driver for the Acme card: how to manage its memory, and wait for it.

#include "acme.h"

#include <kin-c/Driver.h>

static bool allocate(void *context, int64_t bytes, void **address,
                     kin_error *error) {
  (void)context;
  *address = acme_alloc(bytes);
  return *address || kin_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY,
                                     "the Acme card's memory is full");
}

static bool release(void *context, void *address, kin_error *error) {
  (void)context, (void)error;
  acme_free(address);
  return true;
}

static bool wait(void *context, kin_error *error) {
  (void)context;
  const char *fault = acme_sync();
  return !fault || kin_driver_fail(error, KIN_ERROR_DEVICE,
                                   "the Acme card failed: %s", fault);
}

static bool copy(void *context, kin_direction direction, void *to,
                 const void *from, int64_t bytes, kin_error *error) {
  switch (direction) {
  case KIN_TO_DEVICE:
    acme_write(to, from, bytes);
    break;
  case KIN_WITHIN_DEVICE:
    acme_move(to, from, bytes);
    break;
  case KIN_TO_HOST:
    if (!wait(context, error))
      return false;
    acme_read(to, from, bytes);
  }
  return true;
}

const kin_driver kin_driver_table = {
    .version = KIN_DRIVER_VERSION,
    .name = "acme",
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .wait = wait,
};

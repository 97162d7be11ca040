//===- DeviceRegistry.c - Finds drivers and their devices -----------------===//

#include "DeviceState.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define KIN_DRIVER(name) extern const kinrt_driver name;
#include "kin-c/Drivers.inc"

typedef struct driver_state {
  const kinrt_driver *driver;
  /// The process that first tried to load it, or 0.
  _Atomic pid_t process;
  /// Guards `count`, and adding to `devices`.
  pthread_mutex_t mutex;
  /// Zero until it has loaded.
  int32_t count;
  /// Each is added with release order, and never removed.
  _Atomic(kinrt_device *) devices;
} driver_state;

static driver_state states[] = {
#define KIN_DRIVER(name)                                                       \
  {.driver = &(name), .mutex = PTHREAD_MUTEX_INITIALIZER},
#include "kin-c/Drivers.inc"
    {.driver = NULL}};

/// A vendor's threads and handles do not survive `fork`, and its locks may be
/// held, so a child is refused before it takes any.
static driver_state *find_driver(const char *name, kin_error *error) {
  driver_state *state = states;
  while (state->driver && strcmp(state->driver->name, name) != 0)
    ++state;
  if (!state->driver) {
    kinrt_driver_fail(error, KIN_ERROR_DEVICE,
                      "this runtime has no driver called '%s'", name);
    return NULL;
  }
  pid_t self = getpid(), first = 0;
  if (atomic_compare_exchange_strong(&state->process, &first, self) ||
      first == self)
    return state;
  kinrt_driver_fail(error, KIN_ERROR_DEVICE,
                    "the %s driver was used before this process was forked, "
                    "and cannot be used after; start the process afresh",
                    name);
  return NULL;
}

/// The caller holds the state's mutex.
static bool load(driver_state *state, kin_error *error) {
  int32_t count = state->count;
  if (count == 0 && !state->driver->load(&count, error))
    return false;
  state->count = count;
  return true;
}

/// The caller holds the state's mutex.
static bool describe(driver_state *state, int64_t ordinal,
                     kin_device_info *info, kin_error *error) {
  if (!load(state, error))
    return false;
  if (ordinal < 0 || ordinal >= state->count)
    return kinrt_driver_fail(error, KIN_ERROR_DEVICE,
                             "there is no %s device number %" PRId64
                             ": this machine has %d, numbered from 0",
                             state->driver->name, ordinal, state->count);
  *info = (kin_device_info){0};
  return state->driver->describe((int32_t)ordinal, info, error);
}

static kinrt_device *find_open(driver_state *state, int64_t ordinal) {
  kinrt_device *device =
      atomic_load_explicit(&state->devices, memory_order_acquire);
  while (device && device->id.ordinal != ordinal)
    device = device->next;
  return device;
}

/// The caller holds the state's mutex.
static kinrt_device *open_device(driver_state *state, int64_t ordinal,
                                 kin_error *error) {
  kinrt_device *device = calloc(1, sizeof *device);
  if (!device) {
    kinrt_out_of_memory(error);
    return NULL;
  }
  if (!describe(state, ordinal, &device->info, error) ||
      !state->driver->open((int32_t)ordinal, &device->context, error)) {
    free(device);
    return NULL;
  }
  device->driver = state->driver;
  device->id = (kin_device_id){state->driver->name, ordinal};
  device->outside.device = device;
  pthread_mutex_init(&device->mutex, NULL);
  device->next = atomic_load_explicit(&state->devices, memory_order_relaxed);
  atomic_store_explicit(&state->devices, device, memory_order_release);
  return device;
}

kinrt_device *kinrt_get_device(const kin_device_id *id, kin_error *error) {
  driver_state *state = find_driver(id->driver, error);
  if (!state)
    return NULL;
  kinrt_device *device = find_open(state, id->ordinal);
  if (device)
    return device;
  pthread_mutex_lock(&state->mutex);
  device = find_open(state, id->ordinal);
  if (!device)
    device = open_device(state, id->ordinal, error);
  pthread_mutex_unlock(&state->mutex);
  return device;
}

KIN_EXPORT const char *kin_driver_name(int32_t index) {
  for (const driver_state *state = states; state->driver; ++state)
    if (state - states == index)
      return state->driver->name;
  return NULL;
}

KIN_EXPORT int32_t kin_device_count(const char *driver, kin_error *error) {
  driver_state *state = find_driver(driver, error);
  if (!state)
    return 0;
  pthread_mutex_lock(&state->mutex);
  int32_t count = load(state, error) ? state->count : 0;
  pthread_mutex_unlock(&state->mutex);
  return count;
}

KIN_EXPORT int32_t kin_device_describe(const kin_device_id *device,
                                       kin_device_info *info,
                                       kin_error *error) {
  driver_state *state = find_driver(device->driver, error);
  if (!state)
    return error->code;
  pthread_mutex_lock(&state->mutex);
  bool is_known = describe(state, device->ordinal, info, error);
  pthread_mutex_unlock(&state->mutex);
  return is_known ? KIN_OK : error->code;
}

//===- DeviceRegistry.c - Finds drivers and their devices -----------------===//

#include "DeviceState.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define KIN_DRIVER(name) extern const kin_driver name;
#include "kin-c/Drivers.inc"

typedef struct driver_state {
  /// Null until its library has been loaded.
  const kin_driver *driver;
  /// The shared library that defines it, unless it is Kin's own.
  const char *path;
  struct driver_state *next;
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

/// The drivers in shared libraries. Each is added with release order, and is
/// never removed or unloaded.
static _Atomic(driver_state *) libraries;

void kinrt_expect_failure(kin_error *error) {
  static const char silent[] = "the device's driver failed, and gave no reason";
  memset(error, 0, offsetof(kin_error, message));
  error->code = KIN_ERROR_DEVICE;
  memcpy(error->message, silent, sizeof silent);
}

static const char *get_key(const driver_state *state) {
  return state->path ? state->path : state->driver->name;
}

static driver_state *find_library(const char *path) {
  driver_state *first = atomic_load_explicit(&libraries, memory_order_acquire);
  driver_state *added = NULL;
  while (true) {
    for (driver_state *state = first; state; state = state->next)
      if (strcmp(state->path, path) == 0) {
        free(added);
        return state;
      }
    size_t length = strlen(path) + 1;
    added = added ? added : calloc(1, sizeof *added + length);
    if (!added)
      return NULL;
    added->path = memcpy(added + 1, path, length);
    pthread_mutex_init(&added->mutex, NULL);
    added->next = first;
    if (atomic_compare_exchange_strong(&libraries, &first, added))
      return added;
  }
}

/// A vendor's threads and handles do not survive `fork`, and its locks may be
/// held, so a child is refused before it takes any.
static driver_state *find_driver(const char *name, kin_error *error) {
  kinrt_expect_failure(error);
  driver_state *state = states;
  while (state->driver && strcmp(state->driver->name, name) != 0)
    ++state;
  state = state->driver ? state : find_library(name);
  if (!state) {
    kinrt_out_of_memory(error);
    return NULL;
  }
  pid_t self = getpid(), first = 0;
  if (atomic_compare_exchange_strong(&state->process, &first, self) ||
      first == self)
    return state;
  kin_driver_fail(error, KIN_ERROR_DEVICE,
                  "the %s driver was used before this process was forked, "
                  "and cannot be used after; start the process afresh",
                  name);
  return NULL;
}

static bool check_table(const kin_driver *table, const char *path,
                        kin_error *error) {
  if (!table)
    return kin_driver_fail(error, KIN_ERROR_DEVICE,
                           "'%s' is no driver: it does not define "
                           "kin_driver_table, of kin-c/Driver.h",
                           path);
  if (table->version < 1 || table->version > KIN_DRIVER_VERSION)
    return kin_driver_fail(
        error, KIN_ERROR_DEVICE,
        "the driver '%s' has version %d of the interface, "
        "and this Kin takes 1 to %d; %s",
        path, table->version, KIN_DRIVER_VERSION,
        table->version < 1
            ? "set it to KIN_DRIVER_VERSION"
            : "upgrade Kin, or build the driver with its header");
  const char *missing = !table->name       ? "name"
                        : !table->allocate ? "allocate"
                        : !table->release  ? "release"
                        : !table->copy     ? "copy"
                        : !table->wait     ? "wait"
                                           : NULL;
  return !missing || kin_driver_fail(error, KIN_ERROR_DEVICE,
                                     "the table of the driver '%s' lacks '%s'",
                                     path, missing);
}

static const kin_driver *load_library(const char *path, kin_error *error) {
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    kin_driver_fail(error, KIN_ERROR_DEVICE, "cannot load the driver '%s': %s",
                    path, dlerror());
    return NULL;
  }
  const kin_driver *table = dlsym(handle, "kin_driver_table");
  if (check_table(table, path, error))
    return table;
  dlclose(handle);
  return NULL;
}

/// The caller holds the state's mutex.
static bool load(driver_state *state, kin_error *error) {
  if (state->count > 0)
    return true;
  int32_t count = 1;
  if (!state->driver)
    state->driver = load_library(state->path, error);
  if (!state->driver ||
      (state->driver->load && !state->driver->load(&count, error)))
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
    return kin_driver_fail(error, KIN_ERROR_DEVICE,
                           "there is no %s device number %" PRId64
                           ": this machine has %d, numbered from 0",
                           state->driver->name, ordinal, state->count);
  *info = (kin_device_info){0};
  if (state->driver->describe)
    return state->driver->describe((int32_t)ordinal, info, error);
  (void)snprintf(info->name, sizeof info->name, "%s", state->driver->name);
  info->capabilities = KIN_DEVICE_ALL_CAPABILITIES;
  return true;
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
      (state->driver->open &&
       !state->driver->open((int32_t)ordinal, &device->context, error))) {
    free(device);
    return NULL;
  }
  device->driver = state->driver;
  device->id = (kin_device_id){get_key(state), ordinal};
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

const kin_device_id *kinrt_keep_device_id(const kin_device_id *id) {
  kin_error ignored;
  const kinrt_device *device = kinrt_get_device(id, &ignored);
  return device ? &device->id : NULL;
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
  if (count > 0)
    error->code = KIN_OK;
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
  if (is_known)
    error->code = KIN_OK;
  return error->code;
}

//===- DeviceConstants.c - The devices' copies of a module's constants ----===//

#include "DeviceState.h"

#include <stdlib.h>

typedef struct device_constant {
  kinrt_device *device;
  void *address;
} device_constant;

/// Whether the process has begun to exit. A vendor's library may be gone by the
/// time that a module's destructor runs.
static _Atomic bool is_exiting;

static void note_exit(void) { is_exiting = true; }
static void watch_for_exit(void) { (void)atexit(note_exit); }

/// Nobody is left to tell of a failure. A child of `fork` is refused the
/// device.
static void release(void *constant) {
  const device_constant *self = constant;
  kin_error ignored;
  kinrt_device *device =
      is_exiting ? NULL : kinrt_get_device(&self->device->id, &ignored);
  if (!device)
    return;
  pthread_mutex_lock(&device->mutex);
  device->driver->release(device->context, self->address, &ignored);
  pthread_mutex_unlock(&device->mutex);
}

static bool upload(device_constant *made, const kin_device_id *id,
                   const void *data, int64_t bytes,
                   const kin_location *location, kin_error *error) {
  kinrt_device_use *use = kinrt_enter_device(id, error);
  if (!use)
    return false;
  kinrt_device *device = made->device = use->device;
  const kin_driver *driver = device->driver;
  bool is_done = driver->allocate(device->context, kinrt_max(bytes, 1),
                                  &made->address, error);
  if (is_done && bytes > 0) {
    kinrt_note_work(use, location);
    kinrt_note_copy(KIN_TO_DEVICE, bytes);
    // No later call could tell that a copy which was only queued has failed.
    is_done = driver->copy(device->context, KIN_TO_DEVICE, made->address, data,
                           bytes, error) &&
              driver->wait(device->context, error);
    kin_error ignored;
    if (!is_done)
      driver->release(device->context, made->address, &ignored);
  }
  kinrt_leave_device(use);
  return is_done;
}

KIN_EXPORT void *kin_device_constant(kin_module_memory *module, void *slot,
                                     const kin_device_id *device,
                                     const void *data, int64_t bytes,
                                     const kin_location *location) {
  const device_constant *kept = kin_find_constant(module, slot);
  if (kept)
    return kept->address;

  kin_error error;
  device_constant *made = kin_alloc_constant(sizeof *made);
  if (!made)
    kinrt_out_of_memory(&error);
  if (!made || !upload(made, device, data, bytes, location, &error)) {
    kinrt_raise(&error, location);
    return NULL;
  }
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_for_exit);
  kept = kinrt_keep_constant(module, slot, made, release);
  return kept->address;
}

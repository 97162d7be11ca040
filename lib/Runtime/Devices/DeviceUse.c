//===- DeviceUse.c - What a call holds on a device ------------------------===//

#include "DeviceState.h"

#include <stdlib.h>

void kinrt_raise(kin_error *error, const kin_location *location) {
  if (!error->location.file && location)
    error->location = *location;
  kinrt_put_failure(&kinrt_self, error);
}

void kinrt_note_work(kinrt_device_use *use, const kin_location *location) {
  use->has_work = true;
  use->work_location = location ? *location : (kin_location){NULL, 0, 0};
}

/// They are only read for a report, so nothing is ordered by them.
static _Atomic int64_t launches, copies[3], copied_bytes[3];

void kinrt_note_launch(kinrt_device_use *use, const kin_location *location) {
  kinrt_note_work(use, location);
  atomic_fetch_add_explicit(&launches, 1, memory_order_relaxed);
}

void kinrt_note_copy(kin_direction direction, int64_t bytes) {
  atomic_fetch_add_explicit(&copies[direction], 1, memory_order_relaxed);
  atomic_fetch_add_explicit(&copied_bytes[direction], bytes,
                            memory_order_relaxed);
}

KIN_EXPORT kin_device_traffic kin_device_get_traffic(void) {
  return (kin_device_traffic){
      launches,
      {copies[0], copies[1], copies[2]},
      {copied_bytes[0], copied_bytes[1], copied_bytes[2]}};
}

/// The caller holds the device's mutex.
static bool wait_for_work(kinrt_device_use *use, kin_error *error) {
  kinrt_device *device = use->device;
  bool is_fine =
      kinrt_read_records(use, error) &&
      (!use->has_work || device->driver->wait(device->context, error));
  use->has_work = false;
  return is_fine;
}

KIN_EXPORT void kin_device_wait(const kin_device_id *device,
                                const kin_location *location) {
  kin_error error;
  kinrt_device_use *use = kinrt_enter_device(device, &error);
  bool is_fine = use && wait_for_work(use, &error);
  if (use)
    kinrt_leave_device(use);
  if (!is_fine)
    kinrt_raise(&error, location);
}

//===----------------------------------------------------------------------===//
// The end of a call
//===----------------------------------------------------------------------===//

/// A check that failed on the device came before whatever the host has met
/// since, so it takes that failure's place.
static void finish(kinrt_resource *resource) {
  kinrt_device_use *use = (kinrt_device_use *)resource;
  kinrt_device *device = use->device;
  kin_error error;
  kinrt_expect_failure(&error);
  pthread_mutex_lock(&device->mutex);
  bool is_fine = wait_for_work(use, &error);
  pthread_mutex_unlock(&device->mutex);
  if (!is_fine &&
      (kinrt_self.status == KIN_OK || error.code != KIN_ERROR_DEVICE))
    kinrt_raise(&error, &use->work_location);
}

static void release(kinrt_resource *resource, bool has_failed) {
  kinrt_device_use *use = (kinrt_device_use *)resource;
  kinrt_device *device = use->device;
  pthread_mutex_lock(&device->mutex);
  // The call already has its error.
  kin_error ignored;
  for (size_t i = 0; has_failed && i < use->blocks.capacity; ++i)
    if (use->blocks.slots[i])
      device->driver->release(device->context, use->blocks.slots[i], &ignored);
  if (use->records) {
    use->records->next = device->spare_records;
    device->spare_records = use->records;
  }
  pthread_mutex_unlock(&device->mutex);
  kinrt_ledger_destroy(&use->blocks);
  free(use);
}

//===----------------------------------------------------------------------===//
// Finding a use
//===----------------------------------------------------------------------===//

/// The first use of `device` from `resource` on, or null.
static kinrt_device_use *find_use(kinrt_resource *resource,
                                  const kinrt_device *device) {
  for (; resource; resource = resource->next)
    if (resource->finish == finish &&
        ((kinrt_device_use *)resource)->device == device)
      return (kinrt_device_use *)resource;
  return NULL;
}

static kinrt_device_use *get_use(kinrt_device *device) {
  kinrt_thread *self = &kinrt_self;
  if (!self->scope)
    return &device->outside;
  kinrt_device_use *use = find_use(kinrt_first_resource(self->scope), device);
  while (use && use->owner != self)
    use = find_use(use->resource.next, device);
  if (use)
    return use;

  use = malloc(sizeof *use);
  if (!use)
    return NULL;
  *use = (kinrt_device_use){.resource = {.finish = finish, .release = release},
                            .device = device,
                            .owner = self};
  kinrt_ledger_init(&use->blocks);
  kinrt_add_resource(self->scope, &use->resource);
  return use;
}

kinrt_device_use *kinrt_enter_device(const kin_device_id *id,
                                     kin_error *error) {
  kinrt_device *device = kinrt_get_device(id, error);
  if (!device)
    return NULL;
  kinrt_device_use *use = get_use(device);
  if (use)
    pthread_mutex_lock(&device->mutex);
  else
    kinrt_out_of_memory(error);
  return use;
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static void *allocate(kinrt_device_use *use, int64_t bytes, kin_error *error) {
  kinrt_device *device = use->device;
  void *block = NULL;
  if (!device->driver->allocate(device->context, kinrt_max(bytes, 1), &block,
                                error))
    return NULL;
  if (use == &device->outside || kinrt_ledger_insert(&use->blocks, block))
    return block;
  device->driver->release(device->context, block, error);
  kinrt_out_of_memory(error);
  return NULL;
}

KIN_EXPORT void *kin_device_alloc(const kin_device_id *device, int64_t bytes,
                                  const kin_location *location) {
  kin_error error;
  void *block = NULL;
  kinrt_device_use *use = kinrt_enter_device(device, &error);
  if (use) {
    block = allocate(use, bytes, &error);
    kinrt_leave_device(use);
  }
  if (!block)
    kinrt_raise(&error, location);
  return block;
}

/// Any thread may have allocated `block`, in this call or an enclosing one.
static void forget(const kinrt_device *device, const void *block) {
  for (kinrt_scope *scope = kinrt_self.scope; scope; scope = scope->parent)
    for (kinrt_device_use *use = find_use(kinrt_first_resource(scope), device);
         use; use = find_use(use->resource.next, device))
      if (kinrt_ledger_erase(&use->blocks, block))
        return;
}

KIN_EXPORT void kin_device_free(const kin_device_id *device, void *block,
                                const kin_location *location) {
  if (!kinrt_is_real_block(block))
    return;
  kin_error error;
  bool is_freed = false;
  kinrt_device_use *use = kinrt_enter_device(device, &error);
  if (use) {
    forget(use->device, block);
    is_freed =
        use->device->driver->release(use->device->context, block, &error);
    kinrt_leave_device(use);
  }
  if (!is_freed)
    kinrt_raise(&error, location);
}

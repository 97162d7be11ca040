//===- DeviceState.h - The state of each device -------------------*- C -*-===//

#ifndef KIN_RUNTIME_DEVICES_DEVICESTATE_H
#define KIN_RUNTIME_DEVICES_DEVICESTATE_H

#include "Driver.h"
#include "Runtime/Core/Call.h"
#include "Runtime/Core/Tuning.h"

#include <pthread.h>

struct kinrt_device;

/// Room on a device for the records of some launches.
typedef struct kinrt_record_pool {
  struct kinrt_record_pool *next;
  char *address;
  int64_t num_used;
  struct {
    const kin_check *checks;
    int64_t count;
  } tables[KINRT_RECORDS_PER_POOL];
} kinrt_record_pool;

/// What one thread has done with one device in one call. The device's mutex
/// guards it.
typedef struct kinrt_device_use {
  kinrt_resource resource;
  struct kinrt_device *device;
  const kinrt_thread *owner;
  /// What it has allocated and not freed.
  kinrt_ledger blocks;
  /// Null until it needs a record.
  kinrt_record_pool *records;
  /// The last work that nothing has waited for.
  bool has_work;
  kin_location work_location;
} kinrt_device_use;

/// It lives as long as the process.
typedef struct kinrt_device {
  /// These are fixed before the device is published.
  const kin_driver *driver;
  kin_device_id id;
  kin_device_info info;
  void *context;
  struct kinrt_device *next;

  /// Guards the rest, and every call of the driver with `context`.
  pthread_mutex_t mutex;
  struct kinrt_built_program *programs;
  kinrt_record_pool *spare_records;
  /// Serves code that runs outside any `kin_call`.
  kinrt_device_use outside;
} kinrt_device;

// A function here that fails returns false or null, and fills `error`.

/// Fills `error` with what stands if a driver fails and does not say why.
void kinrt_expect_failure(kin_error *error);

/// Opens a device on its first use.
kinrt_device *kinrt_get_device(const kin_device_id *id, kin_error *error);

/// Locks a device, and returns this thread's use of it in the current call.
kinrt_device_use *kinrt_enter_device(const kin_device_id *id, kin_error *error);

static inline void kinrt_leave_device(kinrt_device_use *use) {
  pthread_mutex_unlock(&use->device->mutex);
}

/// Notes that work was queued, so that the end of the call waits for it.
void kinrt_note_work(kinrt_device_use *use, const kin_location *location);

/// The same for a launch, which is counted.
void kinrt_note_launch(kinrt_device_use *use, const kin_location *location);

/// Counts the copy of an array.
void kinrt_note_copy(kin_direction direction, int64_t bytes);

/// Waits for the launches of `use` that have records, and fails as the first of
/// them did.
bool kinrt_read_records(kinrt_device_use *use, kin_error *error);

/// Makes `error` this thread's failure. If it has no location, it gets this
/// one.
void kinrt_raise(kin_error *error, const kin_location *location);

#endif // KIN_RUNTIME_DEVICES_DEVICESTATE_H

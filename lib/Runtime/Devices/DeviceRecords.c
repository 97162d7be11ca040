//===- DeviceRecords.c - Checks that fail on a device ---------------------===//

#include "DeviceState.h"

#include <stdlib.h>
#include <string.h>

typedef uint64_t record[KIN_RECORD_WORDS];

enum { NUM_VALUES = (KIN_RECORD_WORDS - 1) / KIN_RECORD_VALUE_WORDS };

static uint64_t get_payload(uint64_t word) {
  return word & ((UINT64_C(1) << KIN_RECORD_PAYLOAD_BITS) - 1);
}

/// Sets every bit of a pool's records.
static bool clear(kinrt_device *device, char *address, kin_error *error) {
  record clean[KINRT_RECORDS_PER_POOL];
  memset(clean, 0xFF, sizeof clean);
  return device->driver->copy(device->context, KIN_TO_DEVICE, address, clean,
                              sizeof clean, error);
}

static kinrt_record_pool *take_pool(kinrt_device *device, kin_error *error) {
  kinrt_record_pool *pool = device->spare_records;
  if (pool) {
    device->spare_records = pool->next;
    return pool;
  }
  pool = calloc(1, sizeof *pool);
  if (!pool) {
    kinrt_out_of_memory(error);
    return NULL;
  }
  void *address = NULL;
  if (device->driver->allocate(device->context,
                               KINRT_RECORDS_PER_POOL * sizeof(record),
                               &address, error)) {
    pool->address = address;
    if (clear(device, address, error))
      return pool;
    kin_error ignored;
    device->driver->release(device->context, address, &ignored);
  }
  free(pool);
  return NULL;
}

/// Makes an error of a record that some work item has written.
static void decode(const record words, const kin_check *checks, int64_t count,
                   kin_error *error) {
  uint64_t number = get_payload(words[0]);
  if (number >= (uint64_t)count) {
    kin_driver_fail(error, KIN_ERROR_DEVICE,
                    "a kernel has overwritten the record of its checks; it "
                    "may be out of bounds");
    return;
  }
  int64_t values[NUM_VALUES];
  for (int v = 0; v < NUM_VALUES; ++v) {
    uint64_t value = 0;
    for (int part = 0; part < KIN_RECORD_VALUE_WORDS; ++part)
      value |= get_payload(words[1 + (v * KIN_RECORD_VALUE_WORDS) + part])
               << (part * KIN_RECORD_PAYLOAD_BITS);
    values[v] = (int64_t)value;
  }
  const kin_check *check = &checks[number];
  *error =
      (kin_error){.code = (int32_t)check->code, .location = *check->location};
  kinrt_append_message(error, check->message, values, NUM_VALUES);
  int64_t index = (int64_t)(words[0] >> KIN_RECORD_PAYLOAD_BITS);
  error->has_index = index < KIN_RECORD_NO_INDEX;
  error->index = error->has_index ? index : 0;
}

bool kinrt_read_records(kinrt_device_use *use, kin_error *error) {
  kinrt_record_pool *pool = use->records;
  if (!pool || pool->num_used == 0)
    return true;
  kinrt_device *device = use->device;
  int64_t count = pool->num_used;
  pool->num_used = 0;
  use->has_work = false;

  record records[KINRT_RECORDS_PER_POOL];
  if (device->driver->copy(device->context, KIN_TO_HOST, records, pool->address,
                           count * (int64_t)sizeof(record), error)) {
    int64_t first = 0;
    while (first < count && records[first][0] == UINT64_MAX)
      ++first;
    if (first == count)
      return true;
    decode(records[first], pool->tables[first].checks,
           pool->tables[first].count, error);
  }
  // A pool that cannot be cleaned must not blame a later launch.
  kin_error ignored;
  if (!clear(device, pool->address, &ignored)) {
    device->driver->release(device->context, pool->address, &ignored);
    free(pool);
    use->records = NULL;
  }
  return false;
}

static void *take_record(kinrt_device_use *use, const kin_check *checks,
                         int64_t num_checks, kin_error *error) {
  if (!use->records)
    use->records = take_pool(use->device, error);
  kinrt_record_pool *pool = use->records;
  if (!pool || (pool->num_used == KINRT_RECORDS_PER_POOL &&
                !kinrt_read_records(use, error)))
    return NULL;
  int64_t slot = pool->num_used++;
  pool->tables[slot].checks = checks;
  pool->tables[slot].count = num_checks;
  return pool->address + (slot * sizeof(record));
}

KIN_EXPORT void *kin_device_record(const kin_device_id *device,
                                   const kin_check *checks, int64_t num_checks,
                                   const kin_location *location) {
  kin_error error;
  void *address = NULL;
  kinrt_device_use *use = kinrt_enter_device(device, &error);
  if (use) {
    address = take_record(use, checks, num_checks, &error);
    kinrt_leave_device(use);
  }
  if (!address)
    kinrt_raise(&error, location);
  return address;
}

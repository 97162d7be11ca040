//===- ExportFree.c - Releasing the arrays that exports return ------------===//
//
// The caller gives back only the address of the first element. Most arrays
// start a block from `malloc`. The others are remembered here: views, aligned
// arrays and those on a device.
//
//===----------------------------------------------------------------------===//

#include "ExportArrays.h"

#include "Runtime/Core/Wait.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

typedef struct returned {
  void *data;
  void *block;
  /// Null for the host. It is the runtime's own, since the array may outlive
  /// its function.
  const kin_device_id *device;
} returned;

static kinrt_mutex mutex;
/// A `tsearch` tree by `data`, which `mutex` guards.
static void *tree;

static int compare_data(const void *a, const void *b) {
  uintptr_t x = (uintptr_t)((const returned *)a)->data;
  uintptr_t y = (uintptr_t)((const returned *)b)->data;
  return (x > y) - (x < y);
}

static void lock(void) { kinrt_lock(&mutex); }
static void unlock(void) { kinrt_unlock(&mutex); }

/// A child must not inherit the tree while another thread changes it.
__attribute__((constructor)) static void watch_for_fork(void) {
  pthread_atfork(lock, unlock, unlock);
}

bool kinrt_hand_over(void *data, void *block, const kin_device_id *device) {
  if (data == block && !device)
    return true;
  returned *added = malloc(sizeof *added);
  if (!added)
    return false;
  *added = (returned){.data = data, .block = block};
  added->device = device ? kinrt_keep_device_id(device) : NULL;
  if (device && !added->device) {
    free(added);
    return false;
  }
  lock();
  returned **place = (returned **)tsearch(added, &tree, compare_data);
  bool is_added = place && *place == added;
  unlock();
  if (!is_added)
    free(added);
  return place != NULL;
}

/// Removes and returns the entry for `data`, or the one that it needs none for.
static returned take(void *data) {
  returned result = {.data = data, .block = data};
  lock();
  returned **place = (returned **)tfind(&result, &tree, compare_data);
  returned *found = place ? *place : NULL;
  if (found) {
    result = *found;
    tdelete(found, &tree, compare_data);
  }
  unlock();
  free(found);
  return result;
}

void kinrt_take_back(void *data) { take(data); }

static void free_on_device(void *argument) {
  const returned *array = argument;
  kin_device_free(array->device, array->block, NULL);
}

void kin_export_free(void *data) {
  returned array = take(data);
  // A device that fails here will say so to the next call that uses it.
  if (array.device)
    kin_call(free_on_device, &array, NULL);
  else
    free(array.block);
}

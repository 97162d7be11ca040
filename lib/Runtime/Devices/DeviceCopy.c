//===- DeviceCopy.c - Copies strided views to and from devices ------------===//
//
// A driver copies only runs of bytes. A view with few runs is copied run by
// run, and any other through a copy of its whole span on the host.
//
//===----------------------------------------------------------------------===//

#include "DeviceState.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TO, FROM };

/// More dimensions of two or more elements could not be counted.
enum { MAX_DIMENSIONS = 63 };

typedef struct dimension {
  int64_t size;
  /// In bytes.
  int64_t strides[2];
} dimension;

/// A copy as runs of `run_bytes` that are contiguous on both sides.
typedef struct plan {
  char *first[2];
  int64_t run_bytes;
  int64_t num_runs;
  /// Innermost first.
  int64_t rank;
  dimension dimensions[MAX_DIMENSIONS];
} plan;

/// The bytes that one side reaches, from `first + low` on.
typedef struct span {
  int64_t low;
  int64_t bytes;
} span;

/// Adds a dimension, forwards in the target and in the order of its strides.
static void add_dimension(plan *copy, dimension added) {
  if (added.strides[TO] < 0)
    for (int side = TO; side <= FROM; ++side) {
      copy->first[side] += (added.size - 1) * added.strides[side];
      added.strides[side] = -added.strides[side];
    }
  int64_t position = copy->rank++;
  for (; position > 0 &&
         copy->dimensions[position - 1].strides[TO] > added.strides[TO];
       --position)
    copy->dimensions[position] = copy->dimensions[position - 1];
  copy->dimensions[position] = added;
}

/// Makes the runs as long as they can be.
static void merge_runs(plan *copy) {
  int64_t merged = 0;
  for (; merged < copy->rank; ++merged) {
    const dimension *next = &copy->dimensions[merged];
    if (next->strides[TO] != copy->run_bytes ||
        next->strides[FROM] != copy->run_bytes)
      break;
    copy->run_bytes *= next->size;
    copy->num_runs /= next->size;
  }
  copy->rank -= merged;
  memmove(copy->dimensions, copy->dimensions + merged,
          copy->rank * sizeof(dimension));
}

static span get_span(const plan *copy, int side) {
  span reached = {0, copy->run_bytes};
  for (int64_t d = 0; d < copy->rank; ++d) {
    const dimension *along = &copy->dimensions[d];
    int64_t extent = (along->size - 1) * along->strides[side];
    reached.low += kinrt_min(extent, 0);
    reached.bytes += kinrt_abs(extent);
  }
  return reached;
}

/// Copies each run, through `device` or else on the host.
static bool copy_runs(const plan *copy, kinrt_device *device,
                      kin_direction direction, kin_error *error) {
  int64_t position[MAX_DIMENSIONS] = {0};
  char *to = copy->first[TO], *from = copy->first[FROM];
  while (true) {
    if (!device)
      memcpy(to, from, copy->run_bytes);
    else if (!device->driver->copy(device->context, direction, to, from,
                                   copy->run_bytes, error))
      return false;
    int64_t d = 0;
    for (; d < copy->rank && ++position[d] == copy->dimensions[d].size; ++d) {
      position[d] = 0;
      to -= (copy->dimensions[d].size - 1) * copy->dimensions[d].strides[TO];
      from -=
          (copy->dimensions[d].size - 1) * copy->dimensions[d].strides[FROM];
    }
    if (d == copy->rank)
      return true;
    to += copy->dimensions[d].strides[TO];
    from += copy->dimensions[d].strides[FROM];
  }
}

static bool has_few_runs(const plan *copy, int side) {
  return copy->num_runs - 1 <=
         get_span(copy, side).bytes / KINRT_BYTES_PER_DEVICE_CALL;
}

static char *allocate_stage(int64_t bytes, kin_error *error) {
  char *stage = malloc(bytes);
  if (!stage)
    kin_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY,
                    "out of memory: cannot allocate %" PRId64
                    " bytes on the host to copy a strided array",
                    bytes);
  return stage;
}

/// Whether the target's runs leave no byte of its span out.
static bool fills_span(const plan *copy) {
  int64_t filled = copy->run_bytes;
  for (int64_t d = 0; d < copy->rank; ++d) {
    if (copy->dimensions[d].strides[TO] != filled)
      return false;
    filled *= copy->dimensions[d].size;
  }
  return true;
}

/// Copies between the host and the device that `side` is on.
static bool transfer(plan copy, int side, kinrt_device *device,
                     kin_error *error) {
  if (has_few_runs(&copy, side))
    return copy_runs(&copy, device, side == TO ? KIN_TO_DEVICE : KIN_TO_HOST,
                     error);
  span reached = get_span(&copy, side);
  char *stage = allocate_stage(reached.bytes, error);
  if (!stage)
    return false;
  char *start = copy.first[side] + reached.low;
  copy.first[side] = stage - reached.low;
  // What lies between a target's runs is read first, so that it is kept.
  const kin_driver *driver = device->driver;
  bool is_copied =
      ((side == TO && fills_span(&copy)) ||
       driver->copy(device->context, KIN_TO_HOST, stage, start, reached.bytes,
                    error)) &&
      copy_runs(&copy, NULL, KIN_TO_HOST, error) &&
      (side == FROM || driver->copy(device->context, KIN_TO_DEVICE, start,
                                    stage, reached.bytes, error));
  free(stage);
  return is_copied;
}

static bool upload(const plan *copy, const kin_device_id *target,
                   const kin_location *location, kin_error *error) {
  kinrt_device_use *use = kinrt_enter_device(target, error);
  if (!use)
    return false;
  kinrt_note_work(use, location);
  kinrt_note_copy(KIN_TO_DEVICE, copy->num_runs * copy->run_bytes);
  bool is_copied = transfer(*copy, TO, use->device, error);
  kinrt_leave_device(use);
  return is_copied;
}

/// A failed check is reported before the host's memory is touched.
static bool download(const plan *copy, const kin_device_id *source,
                     kin_error *error) {
  kinrt_device_use *use = kinrt_enter_device(source, error);
  if (!use)
    return false;
  kinrt_note_copy(KIN_TO_HOST, copy->num_runs * copy->run_bytes);
  bool is_copied = kinrt_read_records(use, error) &&
                   transfer(*copy, FROM, use->device, error);
  use->has_work = false;
  kinrt_leave_device(use);
  return is_copied;
}

/// `copy` with `side` replaced by the packed runs at `packed`.
static plan with_packed(plan copy, int side, char *packed) {
  copy.first[side] = packed;
  int64_t stride = copy.run_bytes;
  for (int64_t d = 0; d < copy.rank; ++d) {
    copy.dimensions[d].strides[side] = stride;
    stride *= copy.dimensions[d].size;
  }
  merge_runs(&copy);
  return copy;
}

static bool can_copy_in_place(const plan *copy, const kin_device_id *target,
                              const kin_device_id *source) {
  span to = get_span(copy, TO), from = get_span(copy, FROM);
  uintptr_t to_start = (uintptr_t)copy->first[TO] + to.low;
  uintptr_t from_start = (uintptr_t)copy->first[FROM] + from.low;
  return target->ordinal == source->ordinal &&
         strcmp(target->driver, source->driver) == 0 &&
         (has_few_runs(copy, TO) || has_few_runs(copy, FROM)) &&
         (to_start + to.bytes <= from_start ||
          from_start + from.bytes <= to_start);
}

static bool copy_between(const plan *copy, const kin_device_id *target,
                         const kin_device_id *source,
                         const kin_location *location, kin_error *error) {
  if (can_copy_in_place(copy, target, source)) {
    kinrt_device_use *use = kinrt_enter_device(target, error);
    if (!use)
      return false;
    kinrt_note_work(use, location);
    kinrt_note_copy(KIN_WITHIN_DEVICE, copy->num_runs * copy->run_bytes);
    bool is_copied = copy_runs(copy, use->device, KIN_WITHIN_DEVICE, error);
    kinrt_leave_device(use);
    return is_copied;
  }
  char *packed = allocate_stage(copy->num_runs * copy->run_bytes, error);
  if (!packed)
    return false;
  plan down = with_packed(*copy, TO, packed);
  plan up = with_packed(*copy, FROM, packed);
  bool is_copied =
      download(&down, source, error) && upload(&up, target, location, error);
  free(packed);
  return is_copied;
}

KIN_EXPORT void kin_device_copy(const kin_device_view *to,
                                const kin_device_view *from, int64_t rank,
                                const int64_t *sizes, int64_t element_bytes,
                                const kin_location *location) {
  for (int64_t d = 0; d < rank; ++d)
    if (sizes[d] == 0)
      return;
  plan copy = {.first = {to->first, from->first},
               .run_bytes = element_bytes,
               .num_runs = 1};
  int64_t total = element_bytes;
  for (int64_t d = 0; d < rank; ++d) {
    if (__builtin_mul_overflow(total, sizes[d], &total)) {
      kin_fail(KIN_ERROR_SHAPE, location,
               "cannot copy an array whose size in bytes overflows", NULL, 0);
      return;
    }
    copy.num_runs *= sizes[d];
    if (sizes[d] > 1)
      add_dimension(&copy, (dimension){sizes[d],
                                       {to->strides[d] * element_bytes,
                                        from->strides[d] * element_bytes}});
  }
  merge_runs(&copy);

  kin_error error;
  bool is_copied = false;
  if (!to->device)
    is_copied = download(&copy, from->device, &error);
  else if (!from->device)
    is_copied = upload(&copy, to->device, location, &error);
  else
    is_copied = copy_between(&copy, to->device, from->device, location, &error);
  if (!is_copied)
    kinrt_raise(&error, location);
}

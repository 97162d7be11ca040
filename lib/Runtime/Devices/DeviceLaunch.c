//===- DeviceLaunch.c - Builds programs and starts kernels ----------------===//

#include "DeviceState.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct found_kernel {
  struct found_kernel *next;
  void *function;
  kin_kernel_limits limits;
  char name[];
} found_kernel;

/// It is known by its digest, since the code that holds its image may be
/// unloaded, and other code loaded at the same address.
typedef struct kinrt_built_program {
  struct kinrt_built_program *next;
  uint64_t digest[2];
  void *built;
  found_kernel *kernels;
} kinrt_built_program;

static bool check_needs(const kinrt_device *device, const kin_program *program,
                        kin_error *error) {
  int64_t lacking = program->needs & ~(int64_t)device->info.capabilities;
  if (!lacking)
    return true;
  if (lacking == KIN_DEVICE_ORDERED_ATOMICS)
    return kin_driver_fail(error, KIN_ERROR_DEVICE,
                           "the code for %s needs ordered atomics, which the "
                           "device '%s' lacks; use relaxed ones, and fences "
                           "for a group",
                           program->hardware, device->info.name);
  const char *name = "64-bit atomics", *property = "atomics64";
  if (lacking & KIN_DEVICE_F64)
    name = property = "f64";
  else if (lacking & KIN_DEVICE_F16)
    name = property = "f16";
  return kin_driver_fail(error, KIN_ERROR_DEVICE,
                         "the code for %s needs %s, which the device '%s' "
                         "lacks; compile for a kin.target with {%s = false} "
                         "to see where",
                         program->hardware, name, device->info.name, property);
}

static kinrt_built_program *get_program(kinrt_device *device,
                                        const kin_program *program,
                                        kin_error *error) {
  kinrt_built_program *known = device->programs;
  while (known &&
         memcmp(known->digest, program->digest, sizeof known->digest) != 0)
    known = known->next;
  if (known)
    return known;

  const kin_driver *driver = device->driver;
  if (!driver->describe || !driver->build || !driver->find || !driver->launch) {
    kin_driver_fail(error, KIN_ERROR_DEVICE,
                    "the %s driver cannot run kernels for %s: that needs "
                    "'describe', 'build', 'find' and 'launch' in its table",
                    driver->name, program->hardware);
    return NULL;
  }
  void *built = NULL;
  if (!check_needs(device, program, error) ||
      !driver->build(device->context, program, &built, error))
    return NULL;
  known = malloc(sizeof *known);
  if (!known) {
    kinrt_out_of_memory(error);
    return NULL;
  }
  *known =
      (kinrt_built_program){.next = device->programs,
                            .digest = {program->digest[0], program->digest[1]},
                            .built = built};
  return device->programs = known;
}

static const found_kernel *
get_kernel(kinrt_device *device, const kin_kernel *kernel, kin_error *error) {
  kinrt_built_program *program = get_program(device, kernel->program, error);
  if (!program)
    return NULL;
  found_kernel *known = program->kernels;
  while (known && strcmp(known->name, kernel->name) != 0)
    known = known->next;
  if (known)
    return known;

  size_t length = strlen(kernel->name) + 1;
  known = calloc(1, sizeof *known + length);
  if (!known) {
    kinrt_out_of_memory(error);
    return NULL;
  }
  if (!device->driver->find(device->context, program->built, kernel->name,
                            &known->function, &known->limits, error)) {
    free(known);
    return NULL;
  }
  memcpy(known->name, kernel->name, length);
  known->next = program->kernels;
  return program->kernels = known;
}

static bool check_grid(const kin_device_info *info,
                       const kin_kernel_limits *limits, const kin_grid *grid,
                       kin_error *error) {
  int64_t items = 1;
  for (int axis = 0; axis < 3; ++axis) {
    int64_t range;
    if (grid->groups[axis] < 0 || grid->group_size[axis] < 0 ||
        __builtin_mul_overflow(grid->groups[axis], grid->group_size[axis],
                               &range))
      return kin_driver_fail(
          error, KIN_ERROR_RANGE,
          "cannot launch %" PRId64 " groups of %" PRId64 " work items along %c",
          grid->groups[axis], grid->group_size[axis], "xyz"[axis]);
    if (__builtin_mul_overflow(items, grid->group_size[axis], &items))
      items = INT64_MAX;
  }
  int64_t most = kinrt_min(info->max_group_items, limits->max_group_items);
  if (items > most)
    return kin_driver_fail(
        error, KIN_ERROR_DEVICE,
        "a group of %" PRId64 " work items is too large for the device '%s', "
        "which allows %" PRId64 "%s; use a smaller local size",
        items, info->name, most,
        most < info->max_group_items ? " for this kernel" : "");
  for (int axis = 0; axis < 3; ++axis)
    if (grid->group_size[axis] > info->max_group_size[axis])
      return kin_driver_fail(error, KIN_ERROR_DEVICE,
                             "a local size of %" PRId64
                             " is too large for the device '%s', which "
                             "allows %" PRId64 " along %c; use a smaller one",
                             grid->group_size[axis], info->name,
                             info->max_group_size[axis], "xyz"[axis]);
  // The sum is unsigned, so that it cannot overflow.
  uint64_t bytes = (uint64_t)grid->group_bytes + limits->static_group_bytes;
  if (bytes > (uint64_t)info->max_group_bytes)
    return kin_driver_fail(
        error, KIN_ERROR_DEVICE,
        "%" PRIu64 " bytes of group memory are too much for the device '%s', "
        "which has %" PRId64 "; use smaller arrays",
        bytes, info->name, info->max_group_bytes);
  return true;
}

KIN_EXPORT void kin_device_launch(const kin_device_id *device,
                                  const kin_kernel *kernel,
                                  const kin_grid *grid,
                                  const uint64_t *arguments,
                                  const kin_location *location) {
  for (int axis = 0; axis < 3; ++axis)
    if (grid->groups[axis] == 0 || grid->group_size[axis] == 0)
      return;
  kin_error error;
  bool is_started = false;
  kinrt_device_use *use = kinrt_enter_device(device, &error);
  if (use) {
    kinrt_device *open = use->device;
    const found_kernel *found = get_kernel(open, kernel, &error);
    is_started = found &&
                 check_grid(&open->info, &found->limits, grid, &error) &&
                 open->driver->launch(open->context, found->function, kernel,
                                      grid, arguments, &error);
    if (is_started)
      kinrt_note_launch(use, location);
    kinrt_leave_device(use);
  }
  if (!is_started)
    kinrt_raise(&error, location);
}

KIN_EXPORT void kin_device_begin_call(const kin_device_id *device,
                                      const kin_location *location) {
  kin_error error;
  kinrt_device_use *use = kinrt_enter_device(device, &error);
  if (!use) {
    kinrt_raise(&error, location);
    return;
  }
  kinrt_note_launch(use, location);
  kinrt_leave_device(use);
}

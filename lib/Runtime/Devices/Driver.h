//===- Driver.h - The interface of a device's driver --------------*- C -*-===//
//
// A folder lib/Backend/<Name>/Driver defines `kinrt_<name>_driver`, and is
// compiled into the runtime. It loads its vendor's shared object on first use.
//
// The runtime checks sizes and capabilities against `describe`, builds each
// program once, and calls a driver for one device from one thread at a time,
// though not always the same thread. Each function returns false if it fails,
// after `kinrt_driver_fail`, and must leave the device usable if it can.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_DEVICES_DRIVER_H
#define KIN_RUNTIME_DEVICES_DRIVER_H

#include "Device.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum kinrt_direction {
  KINRT_TO_DEVICE,
  KINRT_TO_HOST,
  KINRT_WITHIN_DEVICE
} kinrt_direction;

/// What one kernel allows, which may be less than its device does.
typedef struct kinrt_kernel_limits {
  int64_t max_group_items;
  /// The group memory that it takes besides `kin_grid.group_bytes`.
  int64_t static_group_bytes;
} kinrt_kernel_limits;

typedef struct kinrt_driver {
  /// What `GPUBackend::getDriver` returns.
  const char *name;

  /// Loads the vendor's code, and counts the devices. Finding none is a
  /// failure. It is called from one thread at a time, and again until it
  /// succeeds.
  bool (*load)(int32_t *count, kin_error *error);
  bool (*describe)(int32_t ordinal, kin_device_info *info, kin_error *error);
  /// Makes a context with one in-order queue. It is never closed.
  bool (*open)(int32_t ordinal, void **context, kin_error *error);

  /// `bytes` is positive. No two live blocks of a device overlap.
  bool (*allocate)(void *context, int64_t bytes, void **address,
                   kin_error *error);
  /// Work that is already queued may still use the block.
  bool (*release)(void *context, void *address, kin_error *error);
  /// Copies in order with the queue's other work. The ranges are not empty and
  /// do not overlap, and each device address lies within a block. It is done
  /// with the host's memory when it returns.
  bool (*copy)(void *context, kinrt_direction direction, void *to,
               const void *from, int64_t bytes, kin_error *error);

  /// The result lives as long as the context, but `program` may not.
  bool (*build)(void *context, const kin_program *program, void **built,
                kin_error *error);
  bool (*find)(void *context, void *built, const char *name, void **function,
               kinrt_kernel_limits *limits, kin_error *error);
  /// Queues a launch, whose grid is not empty. An address among the arguments
  /// may be null, or in no block, if its array is empty.
  bool (*launch)(void *context, void *function, const kin_kernel *kernel,
                 const kin_grid *grid, const uint64_t *arguments,
                 kin_error *error);
  /// Waits for all that is queued.
  bool (*wait)(void *context, kin_error *error);
} kinrt_driver;

/// Sets the code and the message of `error`, and returns false. The code is
/// `KIN_ERROR_DEVICE`, or `KIN_ERROR_OUT_OF_MEMORY` for an allocation.
__attribute__((format(printf, 3, 4))) bool
kinrt_driver_fail(kin_error *error, int32_t code, const char *format, ...);

static inline bool kinrt_out_of_memory(kin_error *error) {
  return kinrt_driver_fail(error, KIN_ERROR_OUT_OF_MEMORY, "out of memory");
}

/// A vendor's function, and its place in a struct of pointers to functions.
typedef struct kinrt_symbol {
  const char *name;
  size_t offset;
} kinrt_symbol;

/// Fills that struct, `table`, from `handle`, which is from `dlopen`. `symbols`
/// ends with a null name. Returns the first name that is missing, or null.
const char *kinrt_bind_symbols(void *handle, const kinrt_symbol *symbols,
                               void *table);

#endif // KIN_RUNTIME_DEVICES_DRIVER_H

//===-- kin-c/Driver.h - What a device's driver provides ----------*- C -*-===//
//
// A driver is a shared library that defines `kin_driver_table`, and that a
// `kin.target` names. It needs this header alone, and links nothing of Kin.
//
// Kin calls it for one device from one thread at a time, though not always the
// same thread. Work on a device runs in order. Each function returns false if
// it fails, after `kin_driver_fail`, and must leave the device usable if it
// can.
//
// A device address is a number that only its device understands. Kin offsets it
// within its block and compares it, but never follows it.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_C_DRIVER_H
#define KIN_C_DRIVER_H

#include "kin-c/Error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A later version only adds fields, at the end of `kin_driver`.
enum { KIN_DRIVER_VERSION = 1 };

/// The bits of `needs` and `capabilities`.
enum {
  KIN_DEVICE_F16 = 1,
  KIN_DEVICE_F64 = 2,
  KIN_DEVICE_ATOMICS64 = 4,
  /// Every order and scope of atomics and fences.
  KIN_DEVICE_ORDERED_ATOMICS = 8,
  KIN_DEVICE_ALL_CAPABILITIES = 15,
  /// No code needs it: the device is the host's own processor.
  KIN_DEVICE_IS_CPU = 1 << 16
};

/// Every block starts at a multiple of this.
enum { KIN_DEVICE_ALIGNMENT = 128 };

typedef struct kin_device_info {
  char name[128];
  /// Such as "sm_86" or "gfx90a". Empty if code is not built for one chip.
  char chip[32];
  uint32_t capabilities;
  /// Such as 12040 for CUDA 12.4; or 0, if code does not depend on it.
  int32_t driver_version;
  int64_t memory_bytes;
  int64_t max_group_items;
  /// In the order x, y, z.
  int64_t max_group_size[3];
  int64_t max_group_bytes;
} kin_device_info;

typedef enum kin_direction {
  KIN_TO_DEVICE,
  KIN_TO_HOST,
  KIN_WITHIN_DEVICE
} kin_direction;

/// A `gpu.binary`. Each device builds it once, however many copies there are.
typedef struct kin_program {
  /// It is followed by a zero, which `size` does not count.
  const void *image;
  int64_t size;
  uint64_t digest[2];
  /// The hardware that it was compiled for.
  const char *hardware;
  int64_t needs;
} kin_program;

/// In `parameter_sizes`, marks a device address.
enum { KIN_PARAMETER_ADDRESS = 0 };

typedef struct kin_kernel {
  const kin_program *program;
  const char *name;
  /// The bytes of each parameter, at most 8, or `KIN_PARAMETER_ADDRESS`. They
  /// follow upstream's convention, in which a memref is two addresses, an
  /// offset, sizes and strides.
  const uint8_t *parameter_sizes;
  int64_t num_parameters;
  /// Those of a work item's private arrays, or 0 if they are left to the
  /// driver.
  int64_t private_bytes;
} kin_kernel;

/// The shape of a launch, in the order x, y, z.
typedef struct kin_grid {
  int64_t groups[3];
  int64_t group_size[3];
  /// The size of `gpu.dynamic_shared_memory`.
  int64_t group_bytes;
} kin_grid;

/// What one kernel allows, which may be less than its device does.
typedef struct kin_kernel_limits {
  int64_t max_group_items;
  /// The group memory that it takes besides `kin_grid.group_bytes`.
  int64_t static_group_bytes;
} kin_kernel_limits;

typedef struct kin_driver {
  /// `KIN_DRIVER_VERSION`.
  int32_t version;
  /// What messages call it.
  const char *name;

  /// `bytes` is positive. No two live blocks of a device overlap.
  bool (*allocate)(void *context, int64_t bytes, void **address,
                   kin_error *error);
  /// Work that is already queued may still use the block.
  bool (*release)(void *context, void *address, kin_error *error);
  /// Copies in order with the device's other work. The ranges are not empty and
  /// do not overlap, and each device address lies within a block. It is done
  /// with the host's memory when it returns.
  bool (*copy)(void *context, kin_direction direction, void *to,
               const void *from, int64_t bytes, kin_error *error);
  /// Waits for all that is queued, and fails if any of it has.
  bool (*wait)(void *context, kin_error *error);

  // Any of these three may be null. There is then one device, which has the
  // driver's name and every capability, and whose context is null.

  /// Loads the vendor's code, and counts the devices. Finding none is a
  /// failure. It is called from one thread at a time, and again until it
  /// succeeds.
  bool (*load)(int32_t *count, kin_error *error);
  bool (*describe)(int32_t ordinal, kin_device_info *info, kin_error *error);
  /// Makes a context with one in-order queue. It is never closed.
  bool (*open)(int32_t ordinal, void **context, kin_error *error);

  // Only hardware with a back end needs these, and `describe`. Kin checks sizes
  // and capabilities against that, and builds each program once.

  /// The result lives as long as the context, but `program` may not.
  bool (*build)(void *context, const kin_program *program, void **built,
                kin_error *error);
  bool (*find)(void *context, void *built, const char *name, void **function,
               kin_kernel_limits *limits, kin_error *error);
  /// Queues a launch, whose grid is not empty. Each argument is in the low
  /// bytes of its slot. An address may be null, or in no block, if its array is
  /// empty.
  bool (*launch)(void *context, void *function, const kin_kernel *kernel,
                 const kin_grid *grid, const uint64_t *arguments,
                 kin_error *error);
} kin_driver;

/// What a driver's library defines.
__attribute__((visibility("default"))) extern const kin_driver kin_driver_table;

/// Sets the code and the message of `error`, and returns false. The code is
/// `KIN_ERROR_DEVICE`, or `KIN_ERROR_OUT_OF_MEMORY` for an allocation.
__attribute__((format(printf, 3, 4))) static inline bool
kin_driver_fail(kin_error *error, int32_t code, const char *format, ...) {
  // The arguments may point into `error`.
  char text[KIN_MESSAGE_CAPACITY];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  // Dots mark a cut, and replace all of a UTF-8 sequence that it would split.
  char *cut = text + sizeof text - sizeof "...";
  while (length >= KIN_MESSAGE_CAPACITY && cut > text && (*cut & 0xC0) == 0x80)
    --cut;
  if (length >= KIN_MESSAGE_CAPACITY)
    memset(cut, '.', strlen(cut));
  memset(error, 0, sizeof *error);
  error->code = code;
  memcpy(error->message, text, strlen(text) + 1);
  return false;
}

#ifdef __cplusplus
}
#endif

#endif // KIN_C_DRIVER_H

//===- Device.h - What compiled code asks of a device -------------*- C -*-===//
//
// Work on one device runs in order, and only a copy to the host, or the end of
// the call, waits for it. A function that fails records the failure at
// `location`, as `kin_fail` does. Any thread may call any of them.
//
// A device address is a number that only its device understands. It can be
// offset within its block and compared, but never followed on the host.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_DEVICES_DEVICE_H
#define KIN_RUNTIME_DEVICES_DEVICE_H

#include "Runtime/Core/ModuleMemory.h"
#include "kin-c/Driver.h"
#include "kin-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Names a device.
typedef struct kin_device_id {
  /// One of Kin's own, such as "opencl", or else a shared library.
  const char *driver;
  int64_t ordinal;
} kin_device_id;

/// A copy of `id` that lives as long as the process; null if it names no
/// device.
const kin_device_id *kinrt_keep_device_id(const kin_device_id *id);

/// The name of Kin's own driver number `index`, or null after the last.
const char *kin_driver_name(int32_t index);

/// Loads a driver and counts its devices. Returns 0, and says why in `error`,
/// if there are none. It records no failure.
int32_t kin_device_count(const char *driver, kin_error *error);

/// Returns `KIN_OK`, or a code and the reason in `error`. It records no
/// failure.
int32_t kin_device_describe(const kin_device_id *device, kin_device_info *info,
                            kin_error *error);

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Like `kin_alloc`: the current call frees the block if it fails.
void *kin_device_alloc(const kin_device_id *device, int64_t bytes,
                       const kin_location *location);

/// Frees a block once the work before it is done. Accepts null.
void kin_device_free(const kin_device_id *device, void *block,
                     const kin_location *location);

/// The device's copy of `bytes` that are the same in every call. The first call
/// makes it and keeps it in `slot`, until `module` is released.
void *kin_device_constant(kin_module_memory *module, void *slot,
                          const kin_device_id *device, const void *data,
                          int64_t bytes, const kin_location *location);

/// One side of a copy.
typedef struct kin_device_view {
  /// Null for the host.
  const kin_device_id *device;
  /// The address of element (0, ..., 0).
  void *first;
  /// In elements.
  const int64_t *strides;
} kin_device_view;

/// Copies the elements of one view, and no others, to another. At least one is
/// on a device. The host's memory may be used again as soon as it returns.
void kin_device_copy(const kin_device_view *to, const kin_device_view *from,
                     int64_t rank, const int64_t *sizes, int64_t element_bytes,
                     const kin_location *location);

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

/// Starts a kernel, unless its grid is empty. Each argument is in the low bytes
/// of its slot.
void kin_device_launch(const kin_device_id *device, const kin_kernel *kernel,
                       const kin_grid *grid, const uint64_t *arguments,
                       const kin_location *location);

/// Says that a library is about to be given work for the device, which the end
/// of the call must wait for.
void kin_device_begin_call(const kin_device_id *device,
                           const kin_location *location);

/// Waits for all the work of a device, and reports a check that has failed.
void kin_device_wait(const kin_device_id *device, const kin_location *location);

/// What this process has asked of all its devices.
typedef struct kin_device_traffic {
  /// Calls of libraries count too.
  int64_t launches;
  /// The copies of arrays, and their bytes, by `kin_direction`.
  int64_t copies[3];
  int64_t bytes[3];
} kin_device_traffic;

kin_device_traffic kin_device_get_traffic(void);

//===----------------------------------------------------------------------===//
// Failed checks
//===----------------------------------------------------------------------===//

/// A launch whose kernel has checks gets a record, in which each word starts
/// with every bit set. A work item whose check fails offers each word that the
/// kernel uses `index << KIN_RECORD_PAYLOAD_BITS | payload`, by an unsigned
/// atomic minimum. So all words end up from the item with the lowest index,
/// with no lock. The payload of word 0 is the check's number, and value `v` is
/// spread over the words from `1 + v * KIN_RECORD_VALUE_WORDS`, low bits first.
enum {
  KIN_RECORD_WORDS = 32,
  KIN_RECORD_PAYLOAD_BITS = 24,
  KIN_RECORD_VALUE_WORDS = 3
};

/// Stands for any larger index, and for none.
#define KIN_RECORD_NO_INDEX ((INT64_C(1) << (64 - KIN_RECORD_PAYLOAD_BITS)) - 2)

/// A `#kin.failure`.
typedef struct kin_check {
  int64_t code;
  const char *message;
  const kin_location *location;
} kin_check;

/// A fresh record for the next launch. This call's next wait for the device
/// reads it, and fails if it names one of `checks`.
void *kin_device_record(const kin_device_id *device, const kin_check *checks,
                        int64_t num_checks, const kin_location *location);

#ifdef __cplusplus
}
#endif

#endif // KIN_RUNTIME_DEVICES_DEVICE_H

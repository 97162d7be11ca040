//===- Error.h - How compiled code reports a failure --------------*- C -*-===//
//
// Each header that kin-compile writes holds a copy of this one, guard included.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_C_ERROR_H
#define KIN_C_ERROR_H

#include <stdint.h>

/// What kind of check failed. The values never change.
enum kin_code {
  KIN_OK = 0,
  KIN_ERROR_ASSERTION = 1,
  KIN_ERROR_SHAPE = 2,
  KIN_ERROR_OVERLAP = 3,
  KIN_ERROR_RANGE = 4,
  KIN_ERROR_OUT_OF_BOUNDS = 5,
  KIN_ERROR_DIVISION_BY_ZERO = 6,
  KIN_ERROR_OVERFLOW = 7,
  KIN_ERROR_OUT_OF_MEMORY = 8,
  /// A device or its driver is missing, has failed, or cannot do what is asked.
  KIN_ERROR_DEVICE = 9,
  /// Not every work item of a group reached a barrier.
  KIN_ERROR_BARRIER = 10
};

/// A position in the source. `file` is null if it is unknown; otherwise it
/// belongs to the compiled code, and is valid while that code is loaded.
typedef struct kin_location {
  const char *file;
  int32_t line;
  int32_t column;
} kin_location;

enum { KIN_MESSAGE_CAPACITY = 1024 };

/// A failed check.
typedef struct kin_error {
  /// A `kin_code`.
  int32_t code;
  /// Whether the check failed in parallel code, so that `index` is set.
  int32_t has_index;
  /// The lowest failing index of the outermost parallel region.
  int64_t index;
  kin_location location;
  /// Null-terminated. A message that does not fit ends in "...".
  char message[KIN_MESSAGE_CAPACITY];
} kin_error;

#endif // KIN_C_ERROR_H

//===- ExportArrays.h - The arrays that exports exchange ----------*- C -*-===//

#ifndef KIN_RUNTIME_EXPORTS_EXPORTARRAYS_H
#define KIN_RUNTIME_EXPORTS_EXPORTARRAYS_H

#include "Export.h"

#include <stdbool.h>

/// An array as a header declares it.
typedef struct kinrt_c_array {
  char *data;
  /// The sizes, and then the strides.
  int64_t shape[];
} kinrt_c_array;

/// An array as compiled code passes it.
typedef struct kinrt_memref {
  /// What `memref.dealloc` frees.
  char *block;
  char *base;
  int64_t offset;
  int64_t shape[];
} kinrt_memref;

/// Checks argument `index` of `function` against its type, and describes it in
/// `memref`, which has a block only if it is a dense copy of a tensor. Returns
/// false after recording a failure.
bool kinrt_borrow_array(const kin_export *function, int64_t index,
                        const kinrt_c_array *array, kinrt_memref *memref);

/// Makes `memref` describe a copy of its elements, in a block of the current
/// call. Returns false after recording a failure.
bool kinrt_copy_array(const kin_export_type *type, kinrt_memref *memref,
                      const kin_location *location);

/// The address of the first element, or the block if there is none.
char *kinrt_array_data(const kin_export_type *type, const kinrt_memref *memref);

/// Lets `kin_export_free(data)` free `block`, which is from `malloc` unless it
/// is on `device`. Returns false if memory is exhausted.
bool kinrt_hand_over(void *data, void *block, const kin_device_id *device);

/// Undoes that, and frees nothing.
void kinrt_take_back(void *data);

#endif // KIN_RUNTIME_EXPORTS_EXPORTARRAYS_H

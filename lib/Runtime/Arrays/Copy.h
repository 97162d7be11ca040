//===- Copy.h - Copying between strided layouts -------------------*- C -*-===//

#ifndef KIN_RUNTIME_ARRAYS_COPY_H
#define KIN_RUNTIME_ARRAYS_COPY_H

#include "CopyLoops.h"

/// One dimension of a copy. Strides are in bytes.
typedef struct kinrt_axis {
  int64_t size;
  int64_t to_stride;
  int64_t from_stride;
} kinrt_axis;

/// Copies a box of elements, and may reorder `axes`, of which there is at least
/// one. It writes no other bytes, and the two sides must not overlap.
void kinrt_copy_box(kinrt_isa isa, char *to, const char *from,
                    int64_t element_bytes, kinrt_axis *axes, int64_t rank);

#endif // KIN_RUNTIME_ARRAYS_COPY_H

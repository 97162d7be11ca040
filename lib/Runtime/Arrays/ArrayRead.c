//===- ArrayRead.c - Reading an array in row-major order ------------------===//

#include "Arrays.h"
#include "Copy.h"
#include "Description.h"
#include "Overlap.h"

/// Fills `axes` with the array's dimensions, innermost first and merged, as the
/// source of a dense copy. Returns their number, which is at least two.
static int64_t find_axes(const kinrt_array *array, kinrt_axis *axes) {
  int64_t rank = 0;
  int64_t dense = array->element_bytes;
  for (int64_t d = array->rank - 1; d >= 0; --d) {
    int64_t size = array->sizes[d];
    if (size == 1)
      continue;
    int64_t stride = array->strides[d] * array->element_bytes;
    if (rank > 0 && stride == axes[rank - 1].from_stride * axes[rank - 1].size)
      axes[rank - 1].size *= size;
    else
      axes[rank++] = (kinrt_axis){size, dense, stride};
    // A broadcast array may have more bytes than can be counted, but then no
    // copy spans this dimension.
    if (__builtin_mul_overflow(dense, size, &dense))
      dense = 0;
  }
  while (rank < 2)
    axes[rank++] = (kinrt_axis){1, dense, dense};
  return rank;
}

KIN_EXPORT const void *kin_array_read(const int64_t *array, int64_t first,
                                      int64_t count, void *buffer) {
  if (count <= 0)
    return buffer;
  kinrt_array source = kinrt_decode(array);
  kinrt_axis axes[KINRT_MAX_RANK];
  int64_t rank = find_axes(&source, axes);

  // Each step copies the largest box that starts at `first`.
  for (char *to = buffer; count > 0;) {
    const char *from = source.data;
    kinrt_axis box[KINRT_MAX_RANK];
    int64_t box_rank = 0;
    int64_t elements = 1;
    bool whole = true;
    for (int64_t d = 0, rest = first; d < rank; ++d) {
      int64_t index = rest % axes[d].size;
      rest /= axes[d].size;
      from += index * axes[d].from_stride;
      int64_t size = kinrt_min(axes[d].size - index, count / elements);
      if (whole && (size > 1 || d == 0)) {
        box[box_rank] = axes[d];
        box[box_rank++].size = size;
        elements *= size;
      }
      whole &= size == axes[d].size;
    }
    if (to == buffer && elements == count && box_rank == 1 &&
        (count == 1 || axes[0].from_stride == source.element_bytes))
      return from;
    kinrt_copy_box(kinrt_native_isa(), to, from, source.element_bytes, box,
                   box_rank);
    to += elements * source.element_bytes;
    first += elements;
    count -= elements;
  }
  return buffer;
}

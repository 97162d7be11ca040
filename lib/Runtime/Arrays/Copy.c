//===- Copy.c - Copying between strided layouts ---------------------------===//

#include "Copy.h"
#include "Arrays.h"
#include "Overlap.h"
#include "Runtime/Core/Tuning.h"

static void copy_row(const kinrt_copy_loops *loops, char *to, const char *from,
                     int64_t bytes, kinrt_axis row) {
  if (row.to_stride == bytes && row.from_stride == bytes) {
    memcpy(to, from, (size_t)(row.size * bytes));
    return;
  }
  if (row.to_stride == bytes && loops) {
    loops->gather(to, from, row.from_stride, row.size,
                  row.from_stride < 0 ? -KINRT_PREFETCH_BYTES
                                      : KINRT_PREFETCH_BYTES);
    return;
  }
#define COPY(width)                                                            \
  kinrt_copy_strided(to, row.to_stride, from, row.from_stride, row.size, width)
  switch (bytes) {
  case 1:
    COPY(1);
    break;
  case 2:
    COPY(2);
    break;
  case 4:
    COPY(4);
    break;
  case 8:
    COPY(8);
    break;
  case 16:
    COPY(16);
    break;
  default:
    COPY(bytes);
  }
#undef COPY
}

/// Transposes in blocks if `to` is contiguous along `rows` and `from` along
/// `columns`. Returns whether it did.
static bool try_transpose(kinrt_isa isa, char *to, const char *from,
                          int64_t bytes, kinrt_axis rows, kinrt_axis columns) {
  if (rows.to_stride != bytes || columns.from_stride != bytes)
    return false;
  // A narrower instruction set has smaller blocks.
  for (int narrower = (int)isa; narrower >= KINRT_PORTABLE; --narrower) {
    const kinrt_copy_loops *loops =
        kinrt_find_copy_loops((kinrt_isa)narrower, bytes);
    if (loops && kinrt_min(rows.size, columns.size) >= loops->block) {
      loops->transpose(to, columns.to_stride, from, rows.from_stride, rows.size,
                       columns.size);
      return true;
    }
  }
  return false;
}

static void copy_plane(kinrt_isa isa, char *to, const char *from, int64_t bytes,
                       kinrt_axis inner, kinrt_axis outer) {
  if (try_transpose(isa, to, from, bytes, inner, outer) ||
      try_transpose(isa, to, from, bytes, outer, inner))
    return;
  bool across = inner.size < KINRT_SHORT_COPY && inner.size < outer.size;
  kinrt_axis row = across ? outer : inner;
  kinrt_axis rows = across ? inner : outer;
  const kinrt_copy_loops *loops = kinrt_find_copy_loops(isa, bytes);
  for (int64_t i = 0; i < rows.size; ++i)
    copy_row(loops, to + (i * rows.to_stride), from + (i * rows.from_stride),
             bytes, row);
}

static void copy_planes(kinrt_isa isa, char *to, const char *from,
                        int64_t bytes, const kinrt_axis *axes, int64_t rank) {
  if (rank == 2) {
    copy_plane(isa, to, from, bytes, axes[0], axes[1]);
    return;
  }
  const kinrt_axis *axis = &axes[rank - 1];
  for (int64_t i = 0; i < axis->size; ++i)
    copy_planes(isa, to + (i * axis->to_stride), from + (i * axis->from_stride),
                bytes, axes, rank - 1);
}

/// Returns the number of axes left after merging those that continue another.
static int64_t merge_axes(kinrt_axis *axes, int64_t rank) {
  kinrt_axis *last = axes;
  for (int64_t d = 1; d < rank; ++d) {
    if (axes[d].size == 1 ||
        (axes[d].to_stride == last->to_stride * last->size &&
         axes[d].from_stride == last->from_stride * last->size))
      last->size *= axes[d].size;
    else
      *++last = axes[d];
  }
  return last - axes + 1;
}

/// Rates an axis as the second of a plane. One that allows a transpose is best,
/// and then the longest.
static int64_t rate_axis(const kinrt_axis *axis, int64_t bytes) {
  bool contiguous = axis->to_stride == bytes || axis->from_stride == bytes;
  return contiguous && axis->size >= KINRT_SHORT_COPY ? INT64_MAX : axis->size;
}

void kinrt_copy_box(kinrt_isa isa, char *to, const char *from,
                    int64_t element_bytes, kinrt_axis *axes, int64_t rank) {
  rank = merge_axes(axes, rank);
  if (rank == 1) {
    copy_row(kinrt_find_copy_loops(isa, element_bytes), to, from, element_bytes,
             axes[0]);
    return;
  }
  for (int64_t d = 2; d < rank; ++d) {
    if (rate_axis(&axes[d], element_bytes) >
        rate_axis(&axes[1], element_bytes)) {
      kinrt_axis better = axes[d];
      axes[d] = axes[1];
      axes[1] = better;
    }
  }
  copy_planes(isa, to, from, element_bytes, axes, rank);
}

void kinrt_copy_elements(char *to, const int64_t *to_strides, const char *from,
                         const int64_t *from_strides, const int64_t *sizes,
                         int64_t rank, int64_t element_bytes) {
  for (int64_t d = 0; d < rank; ++d)
    if (sizes[d] == 0)
      return;
  kinrt_axis axes[KINRT_MAX_RANK] = {{1, element_bytes, element_bytes}};
  int64_t count = 0;
  for (int64_t d = rank - 1; d >= 0; --d)
    if (sizes[d] > 1)
      axes[count++] = (kinrt_axis){sizes[d], to_strides[d] * element_bytes,
                                   from_strides[d] * element_bytes};
  kinrt_copy_box(kinrt_native_isa(), to, from, element_bytes, axes,
                 kinrt_max(count, 1));
}

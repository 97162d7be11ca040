//===- Copy.c - Copying between strided layouts ---------------------------===//

#include "Copy.h"
#include "Runtime/Core/Tuning.h"

static void copy_row(const kinrt_width_kernels *kernels, char *to,
                     const char *from, int64_t bytes, kinrt_axis row) {
  if (row.to_stride == bytes && row.from_stride == bytes) {
    memcpy(to, from, (size_t)(row.size * bytes));
    return;
  }
  if (row.to_stride == bytes && kernels) {
    kernels->gather(to, from, row.from_stride, row.size,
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
    const kinrt_width_kernels *kernels =
        kinrt_kernels_for_width((kinrt_isa)narrower, bytes);
    if (kernels && kinrt_min(rows.size, columns.size) >= kernels->block) {
      kernels->transpose(to, columns.to_stride, from, rows.from_stride,
                         rows.size, columns.size);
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
  const kinrt_width_kernels *kernels = kinrt_kernels_for_width(isa, bytes);
  for (int64_t i = 0; i < rows.size; ++i)
    copy_row(kernels, to + (i * rows.to_stride), from + (i * rows.from_stride),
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

/// How good a partner for the first axis this one is: one that allows a
/// transpose is best, and then the longest.
static int64_t merit(const kinrt_axis *axis, int64_t bytes) {
  bool contiguous = axis->to_stride == bytes || axis->from_stride == bytes;
  return contiguous && axis->size >= KINRT_SHORT_COPY ? INT64_MAX : axis->size;
}

void kinrt_copy_box(kinrt_isa isa, char *to, const char *from,
                    int64_t element_bytes, kinrt_axis *axes, int64_t rank) {
  rank = merge_axes(axes, rank);
  if (rank == 1) {
    copy_row(kinrt_kernels_for_width(isa, element_bytes), to, from,
             element_bytes, axes[0]);
    return;
  }
  for (int64_t d = 2; d < rank; ++d) {
    if (merit(&axes[d], element_bytes) > merit(&axes[1], element_bytes)) {
      kinrt_axis better = axes[d];
      axes[d] = axes[1];
      axes[1] = better;
    }
  }
  copy_planes(isa, to, from, element_bytes, axes, rank);
}

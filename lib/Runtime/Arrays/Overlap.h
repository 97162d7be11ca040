//===- Overlap.h - Whether strided arrays share memory ------------*- C -*-===//

#ifndef KIN_RUNTIME_ARRAYS_OVERLAP_H
#define KIN_RUNTIME_ARRAYS_OVERLAP_H

#include "Runtime/Core/Support.h"

/// More dimensions than this, each of at least two elements, would have more
/// elements than an `int64_t` counts.
enum { KINRT_MAX_RANK = 62 };

/// An array with no dimension of fewer than two elements.
typedef struct kinrt_view {
  char *data;
  int64_t element_bytes;
  int64_t rank;
  const int64_t *sizes;
  /// In bytes, and multiples of `element_bytes`.
  int64_t *strides;
} kinrt_view;

/// For two views of one rank.
static inline bool kinrt_same_strides(const kinrt_view *a,
                                      const kinrt_view *b) {
  for (int64_t d = 0; d < a->rank; ++d)
    if (a->strides[d] != b->strides[d])
      return false;
  return true;
}

/// The addresses from `begin` up to `end` hold all of a view's bytes.
typedef struct kinrt_span {
  intptr_t begin;
  intptr_t end;
} kinrt_span;

static inline kinrt_span kinrt_span_of(const kinrt_view *view) {
  kinrt_span span = {(intptr_t)view->data,
                     (intptr_t)view->data + view->element_bytes};
  for (int64_t d = 0; d < view->rank; ++d) {
    int64_t reach = view->strides[d] * (view->sizes[d] - 1);
    span.begin += kinrt_min(reach, 0);
    span.end += kinrt_max(reach, 0);
  }
  return span;
}

static inline bool kinrt_spans_meet(kinrt_span a, kinrt_span b) {
  return a.begin < b.end && b.begin < a.end;
}

typedef enum kinrt_overlap {
  KINRT_APART,
  KINRT_OVERLAPPING,
  KINRT_UNDECIDED
} kinrt_overlap;

/// Whether two views share a byte. It gives up rather than take longer than a
/// copy would, which only contrived strides make it do.
kinrt_overlap kinrt_search_overlap(const kinrt_view *a, const kinrt_view *b);

/// Whether two views share a byte, given that neither overlaps itself. It is
/// undecided only if memory is exhausted.
kinrt_overlap kinrt_decide_overlap(const kinrt_view *a, const kinrt_view *b);

/// Whether two elements of a view have the same address. It is undecided only
/// if memory is exhausted.
kinrt_overlap kinrt_decide_self_overlap(const kinrt_view *view);

#endif // KIN_RUNTIME_ARRAYS_OVERLAP_H

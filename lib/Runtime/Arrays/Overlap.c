//===- Overlap.c - Whether strided arrays share memory --------------------===//
//
// Each question is an equation, sum(step[i] * x[i]) = target, in integers with
// 0 <= x[i] <= bound[i]. That is NP-hard in general, but slices of a dense
// array leave a search only a few values to try for each term. Where the search
// runs long, marking each element in a bitmap gives the answer in linear time.
//
// For example, a[0:9:4] and a[1:8:2] share an element if 4 * i = 1 + 2 * j.
// With j counted down from its end, that is 4 * i + 2 * j = 7, and since 2
// divides each step but not the target, they share none.
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"
#include "Runtime/Core/Tuning.h"

#include <stdlib.h>

typedef struct term {
  int64_t step;
  int64_t bound;
  /// The largest sum of the terms before this one.
  int64_t reach_below;
} term;

typedef struct equation {
  /// By increasing step: two views' dimensions, and the bytes of an element.
  term terms[(2 * KINRT_MAX_RANK) + 1];
  int64_t num_terms;
  int64_t budget;
} equation;

static int64_t count_elements(const kinrt_view *view) {
  int64_t count = 1;
  for (int64_t d = 0; d < view->rank; ++d)
    count *= view->sizes[d];
  return count;
}

static int64_t search_budget(const kinrt_view *view) {
  return KINRT_OVERLAP_STEPS + (count_elements(view) / KINRT_ELEMENTS_PER_STEP);
}

//===----------------------------------------------------------------------===//
// The search
//===----------------------------------------------------------------------===//

static void add_term(equation *equation, int64_t step, int64_t bound) {
  if (step == 0 || bound == 0)
    return;
  int64_t i = equation->num_terms++;
  for (; i > 0 && equation->terms[i - 1].step > step; --i)
    equation->terms[i] = equation->terms[i - 1];
  equation->terms[i] = (term){step, bound, 0};
}

/// Folds each term into a smaller one that fills the gaps between its values.
static void simplify(equation *equation) {
  term *terms = equation->terms;
  int64_t kept = 0;
  for (int64_t i = 0; i < equation->num_terms; ++i) {
    term next = terms[i];
    int64_t j = kept - 1;
    while (j >= 0 && (next.step % terms[j].step != 0 ||
                      next.step / terms[j].step > terms[j].bound + 1))
      --j;
    if (j >= 0)
      terms[j].bound += next.bound * (next.step / terms[j].step);
    else
      terms[kept++] = next;
  }
  equation->num_terms = kept;
  for (int64_t i = 0, reach = 0; i < kept; ++i) {
    terms[i].reach_below = reach;
    reach += terms[i].step * terms[i].bound;
  }
}

/// Whether the first `count` terms can sum to `target`, which is not negative.
static kinrt_overlap search(equation *equation, int64_t count, int64_t target) {
  if (count == 0)
    return target == 0 ? KINRT_OVERLAPPING : KINRT_APART;
  if (--equation->budget < 0)
    return KINRT_UNDECIDED;

  // The larger terms sum to a multiple of their common divisor, and the smaller
  // must make up the remainder. This settles interleaved views in one step.
  const term *terms = equation->terms;
  for (int64_t i = count - 1, divisor = 0; i >= 0; --i) {
    divisor = kinrt_gcd(terms[i].step, divisor);
    if (divisor > 1 && target % divisor > terms[i].reach_below)
      return KINRT_APART;
  }

  const term *last = &terms[count - 1];
  for (int64_t x = kinrt_min(last->bound, target / last->step);
       x >= 0 && target - (x * last->step) <= last->reach_below; --x) {
    kinrt_overlap found =
        search(equation, count - 1, target - (x * last->step));
    if (found != KINRT_APART)
      return found;
  }
  return KINRT_APART;
}

static kinrt_overlap solve(equation *equation, int64_t target) {
  simplify(equation);
  return search(equation, equation->num_terms, target);
}

kinrt_overlap kinrt_search_overlap(const kinrt_view *a, const kinrt_view *b) {
  kinrt_span span_a = kinrt_span_of(a);
  kinrt_span span_b = kinrt_span_of(b);
  if (!kinrt_spans_meet(span_a, span_b))
    return KINRT_APART;
  // Counting up from the first byte of `a` and down from the last byte of `b`
  // makes every step positive.
  equation equation;
  equation.num_terms = 0;
  equation.budget = search_budget(a);
  add_term(&equation, 1, a->element_bytes + b->element_bytes - 2);
  for (int64_t d = 0; d < a->rank; ++d)
    add_term(&equation, kinrt_abs(a->strides[d]), a->sizes[d] - 1);
  for (int64_t d = 0; d < b->rank; ++d)
    add_term(&equation, kinrt_abs(b->strides[d]), b->sizes[d] - 1);
  return solve(&equation, span_b.end - 1 - span_a.begin);
}

static kinrt_overlap search_self_overlap(const kinrt_view *view) {
  equation dims;
  dims.num_terms = 0;
  for (int64_t d = 0; d < view->rank; ++d) {
    if (view->strides[d] == 0)
      return KINRT_OVERLAPPING;
    add_term(&dims, kinrt_abs(view->strides[d]), view->sizes[d] - 1);
  }
  // Let dimension k be the one with the largest stride in which two elements
  // differ. They differ by 1 to bound there, and by -bound to bound below it.
  equation equation;
  equation.budget = search_budget(view);
  for (int64_t k = 0, reach = 0; k < dims.num_terms; ++k) {
    const term *top = &dims.terms[k];
    if (top->step <= reach) {
      equation.num_terms = 0;
      for (int64_t d = 0; d < k; ++d)
        add_term(&equation, dims.terms[d].step, 2 * dims.terms[d].bound);
      add_term(&equation, top->step, top->bound - 1);
      kinrt_overlap found = solve(&equation, reach - top->step);
      if (found != KINRT_APART)
        return found;
    }
    reach += top->step * top->bound;
  }
  return KINRT_APART;
}

//===----------------------------------------------------------------------===//
// The bitmap
//===----------------------------------------------------------------------===//

typedef struct bitmap {
  uint8_t *bits;
  /// Bit i stands for the `cell_bytes` bytes at `origin + i * cell_bytes`.
  intptr_t origin;
  int64_t cell_bytes;
} bitmap;

/// Marks the elements in the first `rank` dimensions at `address`. Returns
/// whether one was marked already.
static bool mark(const bitmap *map, const kinrt_view *view, int64_t rank,
                 intptr_t address) {
  if (rank > 0) {
    for (int64_t i = 0; i < view->sizes[rank - 1]; ++i)
      if (mark(map, view, rank - 1, address + (i * view->strides[rank - 1])))
        return true;
    return false;
  }
  int64_t cell = (address - map->origin) / map->cell_bytes;
  for (int64_t i = 0; i < view->element_bytes; i += map->cell_bytes, ++cell) {
    uint8_t bit = (uint8_t)(1U << (cell % 8));
    if (map->bits[cell / 8] & bit)
      return true;
    map->bits[cell / 8] |= bit;
  }
  return false;
}

/// Whether any byte is in two elements of `a` and `b`, which may be null.
static kinrt_overlap mark_all(const kinrt_view *a, const kinrt_view *b) {
  kinrt_span span = kinrt_span_of(a);
  int64_t cell_bytes = a->element_bytes;
  if (b) {
    kinrt_span other = kinrt_span_of(b);
    cell_bytes = kinrt_gcd(kinrt_gcd(cell_bytes, b->element_bytes),
                           kinrt_abs(other.begin - span.begin));
    span.begin = kinrt_min(span.begin, other.begin);
    span.end = kinrt_max(span.end, other.end);
  }
  int64_t cells = (span.end - span.begin) / cell_bytes;
  bitmap map = {calloc((size_t)(cells / 8) + 1, 1), span.begin, cell_bytes};
  if (!map.bits)
    return KINRT_UNDECIDED;
  bool twice = mark(&map, a, a->rank, (intptr_t)a->data) ||
               (b && mark(&map, b, b->rank, (intptr_t)b->data));
  free(map.bits);
  return twice ? KINRT_OVERLAPPING : KINRT_APART;
}

kinrt_overlap kinrt_decide_overlap(const kinrt_view *a, const kinrt_view *b) {
  kinrt_overlap found = kinrt_search_overlap(a, b);
  return found == KINRT_UNDECIDED ? mark_all(a, b) : found;
}

kinrt_overlap kinrt_decide_self_overlap(const kinrt_view *view) {
  kinrt_overlap found = search_self_overlap(view);
  return found == KINRT_UNDECIDED ? mark_all(view, NULL) : found;
}

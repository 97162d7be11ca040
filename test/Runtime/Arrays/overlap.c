//===- overlap.c - Overlap against brute force ----------------------------===//

// RUN: %plain/overlap
// RUN: %tsan/overlap
// RUN: %asan/overlap

#include "Runtime/Arrays/Overlap.h"
#include "Test.h"

enum { RANK = 12, ARENA = 1 << 20 };

static char arena[ARENA];

typedef struct layout {
  kinrt_view view;
  int64_t sizes[RANK];
  int64_t strides[RANK];
} layout;

/// Many short dimensions with unrelated strides are what defeats the search.
static void randomise(layout *array, bool hard) {
  static const int64_t widths[] = {1, 2, 3, 4, 8};
  static const int64_t limits[] = {4, 12, 40, 200};
  int64_t rank = hard ? random_in(7, 10) : random_in(0, 4);
  int64_t limit = hard ? 12000 : RANDOM_OF(limits);
  int64_t bytes = hard ? random_in(1, 2) : RANDOM_OF(widths);
  for (int64_t d = 0; d < rank; ++d) {
    array->sizes[d] = hard ? 2 : random_in(2, 6);
    array->strides[d] = random_in(-limit, limit) * bytes;
  }
  array->view = (kinrt_view){arena + (ARENA / 2) + random_in(0, 60), bytes,
                             rank, array->sizes, array->strides};
}

/// Stamps each byte of a view, and returns whether any had the stamp `sought`.
static bool stamp(const kinrt_view *view, int64_t rank, const char *address,
                  int64_t own, int64_t sought) {
  static int64_t stamps[ARENA];
  bool found = false;
  if (rank == 0) {
    for (int64_t i = 0; i < view->element_bytes; ++i) {
      found |= stamps[address - arena + i] == sought;
      stamps[address - arena + i] = own;
    }
    return found;
  }
  for (int64_t i = 0; i < view->sizes[rank - 1]; ++i)
    found |= stamp(view, rank - 1, address + (i * view->strides[rank - 1]), own,
                   sought);
  return found;
}

static int64_t last_stamp;

static kinrt_overlap brute_force_self(const kinrt_view *view) {
  ++last_stamp;
  return stamp(view, view->rank, view->data, last_stamp, last_stamp)
             ? KINRT_OVERLAPPING
             : KINRT_APART;
}

static kinrt_overlap brute_force(const kinrt_view *a, const kinrt_view *b) {
  brute_force_self(a);
  ++last_stamp;
  return stamp(b, b->rank, b->data, last_stamp, last_stamp - 1)
             ? KINRT_OVERLAPPING
             : KINRT_APART;
}

static void agrees_with_brute_force(void) {
  // By the true answer, and by whether the search gave up.
  int64_t seen[2][2] = {0};
  for (int64_t seed = 0; seed < num_cases(100000); ++seed) {
    seed_random(seed);
    layout a;
    layout b;
    bool hard = one_in(20);
    randomise(&a, hard);
    randomise(&b, hard);
    kinrt_overlap self_a = brute_force_self(&a.view);
    EXPECT_EQ(kinrt_decide_self_overlap(&a.view), self_a);

    kinrt_overlap truth = brute_force(&a.view, &b.view);
    kinrt_overlap found = kinrt_search_overlap(&a.view, &b.view);
    EXPECT(found == truth || found == KINRT_UNDECIDED);
    if (self_a == KINRT_APART && brute_force_self(&b.view) == KINRT_APART) {
      EXPECT_EQ(kinrt_decide_overlap(&a.view, &b.view), truth);
      ++seen[truth][found == KINRT_UNDECIDED];
    }
  }
  EXPECT(seen[0][0] > 0 && seen[0][1] > 0 && seen[1][0] > 0 && seen[1][1] > 0);
}

/// Compares two views of doubles that are far too large to enumerate. Offsets
/// and strides are in elements, the row's stride last.
static kinrt_overlap search_huge(int64_t columns, int64_t offset,
                                 int64_t step_a, int64_t row_a, int64_t step_b,
                                 int64_t row_b) {
  const int64_t sizes[] = {columns, INT64_C(1) << 36};
  int64_t strides_a[] = {8 * step_a, 8 * row_a};
  int64_t strides_b[] = {8 * step_b, 8 * row_b};
  kinrt_view a = {arena, 8, 2, sizes, strides_a};
  kinrt_view b = {arena + (8 * offset), 8, 2, sizes, strides_b};
  EXPECT_EQ(kinrt_decide_self_overlap(&a), KINRT_APART);
  return kinrt_search_overlap(&a, &b);
}

static void decides_slices_without_enumerating(void) {
  // Even and odd columns.
  EXPECT_EQ(search_huge(500, 1, 2, 1000, 2, 1000), KINRT_APART);
  EXPECT_EQ(search_huge(500, 1, 2, 1001, 2, 1001), KINRT_APART);
  EXPECT_EQ(search_huge(500, 2, 2, 1001, 2, 1001), KINRT_OVERLAPPING);
  // Blocks of columns.
  EXPECT_EQ(search_huge(500, 500, 1, 1000, 1, 1000), KINRT_APART);
  EXPECT_EQ(search_huge(500, 499, 1, 1000, 1, 1000), KINRT_OVERLAPPING);
  // Different steps with a common factor.
  EXPECT_EQ(search_huge(100, 1, 4, 1000, 6, 1000), KINRT_APART);
  EXPECT_EQ(search_huge(500, 1000, 1, 4000, 1, 6000), KINRT_APART);
  EXPECT_EQ(search_huge(500, 2000, 1, 4000, 1, 6000), KINRT_OVERLAPPING);
}

int main(void) {
  start_watchdog();
  agrees_with_brute_force();
  decides_slices_without_enumerating();
  return 0;
}

//===- Routines.cpp - NumPy's sorts and LAPACK, for compiled code ---------===//
//
// Compiled code links these by name, so none of it holds an address of this
// process. Each takes `count` dense items in a row, and returns 0 or a
// `Problem`.
//
//===----------------------------------------------------------------------===//

#include "Support.h"

#include <algorithm>
#include <complex>
#include <cstdint>
#include <limits>
#include <new>
#include <numeric>
#include <vector>

using namespace kin;
using namespace nb::literals;

namespace {
/// kin/rules/library/native.py has the same numbers.
enum Problem : uint8_t { None, OutOfMemory, Singular };

template <typename T>
struct Lapack {
  void (*gesv)(int *n, int *columns, T *a, int *lda, int *pivots, T *b,
               int *ldb, int *info);
  void (*getrf)(int *m, int *n, T *a, int *lda, int *pivots, int *info);
  void (*potrf)(const char *triangle, int *n, T *a, int *lda, int *info);
};
} // namespace

template <typename T>
static Lapack<T> lapack;

/// NumPy's own dtypes live for ever, and so need no GIL.
static PyArray_Descr *dtypes[NPY_NTYPES_LEGACY];

/// Runs `work` with room for the pivots of a matrix of `n` rows.
static int64_t withPivots(int64_t n, auto work) {
  if (n > std::numeric_limits<int>::max())
    return OutOfMemory;
  try {
    std::vector<int> pivots(n);
    return n == 0 ? None : work(static_cast<int>(n), pivots.data());
  } catch (const std::bad_alloc &) {
    return OutOfMemory;
  }
}

template <typename T>
static int64_t solve(T *a, T *b, int64_t count, int64_t rows, int64_t columns) {
  if (columns > std::numeric_limits<int>::max())
    return OutOfMemory;
  return withPivots(rows, [&](int n, int *pivots) {
    int width = static_cast<int>(columns), info = 0;
    for (int64_t item = 0; item < count && info == 0; ++item)
      lapack<T>.gesv(&n, &width, a + item * rows * rows, &n, pivots,
                     b + item * rows * columns, &n, &info);
    return info == 0 ? None : Singular;
  });
}

/// An odd number of swapped rows negates the first element of the diagonal.
template <typename T>
static int64_t factor(T *a, int64_t count, int64_t rows) {
  return withPivots(rows, [&](int n, int *pivots) {
    for (int64_t item = 0; item < count; ++item, a += rows * rows) {
      int info = 0;
      lapack<T>.getrf(&n, &n, a, &n, pivots, &info);
      for (int row = 0; row < n; ++row)
        if (pivots[row] != row + 1)
          *a = -*a;
    }
    return None;
  });
}

template <typename T>
static int64_t cholesky(T *a, int64_t count, int64_t rows) {
  return withPivots(rows, [&](int n, int *) {
    int info = 0;
    for (int64_t item = 0; item < count && info == 0; ++item)
      lapack<T>.potrf("L", &n, a + item * rows * rows, &n, &info);
    return info == 0 ? None : Singular;
  });
}

using Complex = std::complex<double>;

extern "C" {
#pragma GCC visibility push(default)

int64_t kin_python_sort(char *items, int64_t type, int64_t count,
                        int64_t length, int64_t isStable) {
  PyArray_SortFunc *sort =
      PyDataType_GetArrFuncs(dtypes[type])
          ->sort[isStable ? NPY_STABLESORT : NPY_QUICKSORT];
  int64_t bytes = length * PyDataType_ELSIZE(dtypes[type]);
  for (int64_t item = 0; item < count && length > 1; ++item)
    if (sort(items + item * bytes, length, nullptr) < 0)
      return OutOfMemory;
  return None;
}

int64_t kin_python_argsort(char *items, npy_intp *order, int64_t type,
                           int64_t count, int64_t length, int64_t isStable) {
  PyArray_ArgSortFunc *sort =
      PyDataType_GetArrFuncs(dtypes[type])
          ->argsort[isStable ? NPY_STABLESORT : NPY_QUICKSORT];
  int64_t bytes = length * PyDataType_ELSIZE(dtypes[type]);
  for (int64_t item = 0; item < count; ++item, order += length) {
    std::iota(order, order + length, 0);
    if (length > 1 && sort(items + item * bytes, order, length, nullptr) < 0)
      return OutOfMemory;
  }
  return None;
}

/// NumPy lets only Python reach its selection, so a short row is just sorted.
int64_t kin_python_partition(char *items, int64_t *ranks, int64_t type,
                             int64_t count, int64_t length, int64_t numRanks) {
  constexpr int64_t kMaxSorted = 512;
  if (length <= kMaxSorted)
    return kin_python_sort(items, type, count, length, /*isStable=*/0);
  nb::gil_scoped_acquire gil = retakeGIL();
  npy_intp shape[] = {count, length}, listed = numRanks;
  nb::object array = nb::steal(
      PyArray_SimpleNewFromData(2, shape, static_cast<int>(type), items));
  nb::object kth =
      nb::steal(PyArray_SimpleNewFromData(1, &listed, NPY_INT64, ranks));
  if (array && kth &&
      PyArray_Partition(reinterpret_cast<PyArrayObject *>(array.ptr()),
                        reinterpret_cast<PyArrayObject *>(kth.ptr()), 1,
                        NPY_INTROSELECT) == 0)
    return None;
  PyErr_Clear();
  return OutOfMemory;
}

// Matrices are in Fortran's order.

int64_t kin_python_solve(void *a, void *b, int64_t type, int64_t count,
                         int64_t rows, int64_t columns) {
  return type == NPY_DOUBLE
             ? solve(static_cast<double *>(a), static_cast<double *>(b), count,
                     rows, columns)
             : solve(static_cast<Complex *>(a), static_cast<Complex *>(b),
                     count, rows, columns);
}

int64_t kin_python_factor(void *a, int64_t type, int64_t count, int64_t rows) {
  return type == NPY_DOUBLE ? factor(static_cast<double *>(a), count, rows)
                            : factor(static_cast<Complex *>(a), count, rows);
}

int64_t kin_python_cholesky(void *a, int64_t type, int64_t count,
                            int64_t rows) {
  return type == NPY_DOUBLE ? cholesky(static_cast<double *>(a), count, rows)
                            : cholesky(static_cast<Complex *>(a), count, rows);
}

#pragma GCC visibility pop
}

template <typename T>
static void findRoutines(nb::dict capsules, const std::string &prefix) {
  auto find = [&](auto &routine, const char *name) {
    routine = reinterpret_cast<std::remove_reference_t<decltype(routine)>>(
        nb::cast<nb::capsule>(capsules[(prefix + name).c_str()]).data());
  };
  find(lapack<T>.gesv, "gesv");
  find(lapack<T>.getrf, "getrf");
  find(lapack<T>.potrf, "potrf");
}

void kin::bindRoutines(nb::module_ &module) {
  for (int type = 0; type < NPY_NTYPES_LEGACY; ++type)
    dtypes[type] = PyArray_DescrFromType(type);
  module.def(
      "use_lapack",
      [](const nb::dict &capsules) {
        findRoutines<double>(capsules, "d");
        findRoutines<Complex>(capsules, "z");
      },
      "capsules"_a, "Takes the routines that a Cython module exports.");
}

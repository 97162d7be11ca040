//===- Routines.cpp - NumPy's sorts and LAPACK, for compiled code ---------===//
//
// Compiled code links these by name, so none of it holds an address of this
// process. Each takes `count` dense items in a row, and returns 0 or a
// `Problem`.
//
//===----------------------------------------------------------------------===//

#include "Support.h"
#include "kin-c/Runtime.h"

#include <algorithm>
#include <atomic>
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

/// Runs `work` on ranges of `count` rows, given by their first and their
/// number. It returns whether it had enough memory.
static int64_t forRows(int64_t count, int64_t length, bool usesThreads,
                       auto work) {
  constexpr int64_t kMinElements = 8192;
  std::atomic<Problem> problem = None;
  auto run = [&](int64_t begin, int64_t end) {
    if (!work(begin, end - begin))
      problem = OutOfMemory;
  };
  if (length == 0 || count == 0)
    return None;
  if (!usesThreads)
    run(0, count);
  else
    kin_parallel_for(
        [](void *body, int64_t begin, int64_t end, int64_t *) {
          (*static_cast<decltype(run) *>(body))(begin, end);
        },
        &run, count, kMinElements / length + 1);
  return problem;
}

/// NumPy lets only Python reach its selection. `select` gets the rows and the
/// ranks as arrays, and releases the GIL again while it works.
static bool withArrays(char *items, int64_t type, int64_t count, int64_t length,
                       int64_t *ranks, npy_intp numRanks, auto select) {
  nb::gil_scoped_acquire gil = retakeGIL();
  npy_intp shape[] = {count, length};
  nb::object rows = nb::steal(
      PyArray_SimpleNewFromData(2, shape, static_cast<int>(type), items));
  nb::object kth =
      nb::steal(PyArray_SimpleNewFromData(1, &numRanks, NPY_INT64, ranks));
  if (rows && kth &&
      select(reinterpret_cast<PyArrayObject *>(rows.ptr()),
             reinterpret_cast<PyArrayObject *>(kth.ptr())))
    return true;
  PyErr_Clear();
  return false;
}

using Complex = std::complex<double>;

extern "C" {
#pragma GCC visibility push(default)

int64_t kinPythonSort(char *items, int64_t type, int64_t count, int64_t length,
                      int64_t isStable, int64_t usesThreads) {
  // For bytes the stable sort is a radix sort, and far faster on long rows.
  constexpr int64_t kMinRadixLength = 64;
  int64_t size = PyDataType_ELSIZE(dtypes[type]);
  isStable |= size == 1 && length >= kMinRadixLength;
  PyArray_SortFunc *sort =
      PyDataType_GetArrFuncs(dtypes[type])
          ->sort[isStable ? NPY_STABLESORT : NPY_QUICKSORT];
  return forRows(count, length, usesThreads, [&](int64_t first, int64_t rows) {
    for (int64_t row = first; row < first + rows; ++row)
      if (sort(items + row * length * size, length, nullptr) < 0)
        return false;
    return true;
  });
}

int64_t kinPythonArgsort(char *items, npy_intp *order, int64_t type,
                         int64_t count, int64_t length, int64_t isStable,
                         int64_t usesThreads) {
  PyArray_ArgSortFunc *sort =
      PyDataType_GetArrFuncs(dtypes[type])
          ->argsort[isStable ? NPY_STABLESORT : NPY_QUICKSORT];
  int64_t bytes = length * PyDataType_ELSIZE(dtypes[type]);
  return forRows(count, length, usesThreads, [&](int64_t first, int64_t rows) {
    for (int64_t row = first; row < first + rows; ++row) {
      npy_intp *own = order + row * length;
      std::iota(own, own + length, 0);
      if (sort(items + row * bytes, own, length, nullptr) < 0)
        return false;
    }
    return true;
  });
}

/// A short row is just sorted, and so are bytes.
int64_t kinPythonPartition(char *items, int64_t *ranks, int64_t type,
                           int64_t count, int64_t length, int64_t numRanks,
                           int64_t usesThreads) {
  constexpr int64_t kMaxSorted = 512;
  int64_t bytes = length * PyDataType_ELSIZE(dtypes[type]);
  if (length <= kMaxSorted || bytes == length)
    return kinPythonSort(items, type, count, length, /*isStable=*/0,
                         usesThreads);
  return forRows(count, length, usesThreads, [&](int64_t first, int64_t rows) {
    return withArrays(items + first * bytes, type, rows, length, ranks,
                      numRanks, [](PyArrayObject *array, PyArrayObject *kth) {
                        return PyArray_Partition(array, kth, 1,
                                                 NPY_INTROSELECT) == 0;
                      });
  });
}

int64_t kinPythonArgpartition(char *items, npy_intp *order, int64_t *ranks,
                              int64_t type, int64_t count, int64_t length,
                              int64_t numRanks, int64_t usesThreads) {
  int64_t bytes = length * PyDataType_ELSIZE(dtypes[type]);
  return forRows(count, length, usesThreads, [&](int64_t first, int64_t rows) {
    auto select = [&](PyArrayObject *array, PyArrayObject *kth) {
      nb::object found =
          nb::steal(PyArray_ArgPartition(array, kth, 1, NPY_INTROSELECT));
      if (found)
        std::copy_n(static_cast<npy_intp *>(PyArray_DATA(
                        reinterpret_cast<PyArrayObject *>(found.ptr()))),
                    rows * length, order + first * length);
      return found.is_valid();
    };
    return withArrays(items + first * bytes, type, rows, length, ranks,
                      numRanks, select);
  });
}

int64_t kinPythonGetNumThreads() { return kin_get_num_threads(); }
int64_t kinPythonGetThreadId() { return kin_get_thread_id(); }

// Matrices are in Fortran's order.

int64_t kinPythonSolve(void *a, void *b, int64_t type, int64_t count,
                       int64_t rows, int64_t columns) {
  return type == NPY_DOUBLE
             ? solve(static_cast<double *>(a), static_cast<double *>(b), count,
                     rows, columns)
             : solve(static_cast<Complex *>(a), static_cast<Complex *>(b),
                     count, rows, columns);
}

int64_t kinPythonFactor(void *a, int64_t type, int64_t count, int64_t rows) {
  return type == NPY_DOUBLE ? factor(static_cast<double *>(a), count, rows)
                            : factor(static_cast<Complex *>(a), count, rows);
}

int64_t kinPythonCholesky(void *a, int64_t type, int64_t count, int64_t rows) {
  return type == NPY_DOUBLE ? cholesky(static_cast<double *>(a), count, rows)
                            : cholesky(static_cast<Complex *>(a), count, rows);
}

#pragma GCC visibility pop
}

template <typename T>
static void findRoutines(const nb::dict &capsules, const std::string &prefix) {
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

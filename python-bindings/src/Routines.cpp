//===- Routines.cpp - NumPy's sorts and LAPACK, for compiled code ---------===//
//
// Compiled code links these by name, so none of it holds an address of this
// process. A sort takes `count` dense rows, and returns whether it ran out of
// memory.
//
//===----------------------------------------------------------------------===//

#include "Support.h"
#include "kin-c/Runtime.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <stdexcept>

using namespace kin;
using namespace nb::literals;

namespace {
struct Routine {
  /// The bytes of its name.
  std::atomic<int64_t> key;
  void *address;
};
} // namespace

/// The routines of LAPACK that some code calls. The GIL guards adding one,
/// which its key then publishes.
static std::array<Routine, 64> routines;

/// NumPy's own dtypes live for ever, and so need no GIL.
static PyArray_Descr *dtypes[NPY_NTYPES_LEGACY];

/// Runs `work` on ranges of `count` rows, given by their first and their
/// number. It returns whether it had enough memory.
static int64_t forRows(int64_t count, int64_t length, bool usesThreads,
                       auto work) {
  constexpr int64_t kMinElements = 8192;
  std::atomic<bool> hasFailed = false;
  auto run = [&](int64_t begin, int64_t end) {
    if (!work(begin, end - begin))
      hasFailed = true;
  };
  if (length == 0 || count == 0)
    return 0;
  if (!usesThreads)
    run(0, count);
  else
    kin_parallel_for(
        [](void *body, int64_t begin, int64_t end, int64_t *) {
          (*static_cast<decltype(run) *>(body))(begin, end);
        },
        &run, count, kMinElements / length + 1);
  return hasFailed;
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

void *kinPythonFindRoutine(int64_t key) {
  auto isIt = [&](const Routine &routine) { return routine.key == key; };
  return std::ranges::find_if(routines, isIt)->address;
}

#pragma GCC visibility pop
}

static void addRoutine(const std::string &name, void *address) {
  int64_t key = 0;
  name.copy(reinterpret_cast<char *>(&key), sizeof(key));
  for (Routine &routine : routines) {
    if (routine.key == 0) {
      routine.address = address;
      routine.key = key;
    }
    if (routine.key == key)
      return;
  }
  throw std::length_error("there is no room for another routine of LAPACK");
}

void kin::bindRoutines(nb::module_ &module) {
  for (int type = 0; type < NPY_NTYPES_LEGACY; ++type)
    dtypes[type] = PyArray_DescrFromType(type);
  module.def(
      "use_lapack",
      [](const nb::dict &capsules) {
        for (auto [name, capsule] : capsules)
          addRoutine(nb::cast<std::string>(name),
                     nb::cast<nb::capsule>(capsule).data());
      },
      "capsules"_a, "Takes some routines that a Cython module exports.");
}

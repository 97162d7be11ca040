//===- UfuncLoop.h - NumPy's inner loop over compiled code ------*- C++ -*-===//

#ifndef KIN_PYTHON_UFUNCLOOP_H
#define KIN_PYTHON_UFUNCLOOP_H

#include "Function.h"

#include <atomic>

namespace kin {

/// A loop's function takes a `LoopMode`, and then each operand as an array of
/// this rank with any strides.
inline constexpr int kLoopRank = 4;

enum class LoopMode : uint8_t {
  Map,
  /// Along the last dimension, one element after another.
  Ordered,
  /// As `Ordered`, where the first input and the output are one element. An
  /// associative function regroups it.
  Reduce
};

/// As in NumPy 2.
inline constexpr int kMaxOperands = 64;

/// The code for one set of dtypes.
struct CompiledLoop {
  std::shared_ptr<Code> code;
  /// When the owner gave `code`.
  uint64_t epoch = 0;
  /// The function of one element, once many short runs have shown a need. The
  /// GIL guards the first, and the second is set after it.
  std::shared_ptr<Code> element;
  std::atomic<KinDirectEntry> directEntry = nullptr;
  /// Threads may lose each other's counts, which only delays the compiling.
  std::atomic<int64_t> numShortRuns = 0;
};

/// Calls the method `name` of a ufunc's owner with the dtypes of a loop.
nb::object askOwner(const PyArrayMethod_Context &context, const char *name);

/// What `runLoop` needs, to be freed by NumPy.
NpyAuxData *makeLoopData(std::shared_ptr<CompiledLoop> compiled, int numInputs,
                         int numOperands);

/// A `PyArrayMethod_StridedLoop`. The caller may not hold the GIL.
int runLoop(PyArrayMethod_Context *context, char *const *data,
            const npy_intp *count, const npy_intp *strides, NpyAuxData *loop);

/// The same for a generalized ufunc. Its function takes each operand as an
/// array of the loop's dimension and then the core dimensions.
int runGeneralLoop(PyArrayMethod_Context *context, char *const *data,
                   const npy_intp *sizes, const npy_intp *strides,
                   NpyAuxData *loop);

} // namespace kin

#endif // KIN_PYTHON_UFUNCLOOP_H

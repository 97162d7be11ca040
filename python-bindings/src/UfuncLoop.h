//===- UfuncLoop.h - NumPy's inner loop over compiled code ------*- C++ -*-===//

#ifndef KIN_PYTHON_UFUNCLOOP_H
#define KIN_PYTHON_UFUNCLOOP_H

#include "Function.h"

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

/// What `runLoop` needs, to be freed by NumPy.
NpyAuxData *makeLoopData(std::shared_ptr<Code> code, int numInputs,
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

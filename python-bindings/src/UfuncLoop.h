//===- UfuncLoop.h - NumPy's inner loop over compiled code ------*- C++ -*-===//

#ifndef KIN_PYTHON_UFUNCLOOP_H
#define KIN_PYTHON_UFUNCLOOP_H

#include "Function.h"

namespace kin {

/// A loop's function takes an `i1`, and then each operand as an array of this
/// rank with any strides. With the flag set, it runs along the last dimension
/// in order; otherwise it maps.
inline constexpr int kLoopRank = 4;

/// As in NumPy 2.
inline constexpr int kMostOperands = 64;

/// What `runLoop` needs, to be freed by NumPy.
NpyAuxData *makeLoopData(std::shared_ptr<Code> code, int numInputs,
                         int numOperands);

/// A `PyArrayMethod_StridedLoop`. The caller may not hold the GIL.
int runLoop(PyArrayMethod_Context *context, char *const *data,
            const npy_intp *count, const npy_intp *strides, NpyAuxData *loop);

} // namespace kin

#endif // KIN_PYTHON_UFUNCLOOP_H

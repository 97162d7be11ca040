//===- Numbers.h - What the transforms compute while compiling --*- C++ -*-===//

#ifndef KIN_LIBRARY_FFT_NUMBERS_H
#define KIN_LIBRARY_FFT_NUMBERS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <complex>

namespace mlir::kin::fft {

/// Wider than any precision, so that a constant is rounded only once.
using Constant = std::complex<long double>;

/// `exp(-2 pi i * power / order)`, which is exact on the axes.
Constant getRoot(int64_t order, int64_t power);

/// The forward transform of `values`.
SmallVector<Constant> transformConstants(ArrayRef<Constant> values);

/// In ascending order, with repeats.
SmallVector<int64_t> getPrimeFactors(int64_t n);

/// The powers 0 to `prime - 2` of a generator of the integers modulo `prime`.
SmallVector<int64_t> getGeneratorPowers(int64_t prime);

/// Factors of `length`, each as near `largest` as it can be. A prime above that
/// stands alone.
SmallVector<int64_t> chooseRadices(int64_t length, int64_t largest);

/// The factors of a pass of `radix` that joins transforms of length `span`.
/// Element `k` of input `q` has its factor at `(q - 1) * span + k`.
SmallVector<Constant> getTwiddles(int64_t span, int64_t radix);

} // namespace mlir::kin::fft

#endif // KIN_LIBRARY_FFT_NUMBERS_H

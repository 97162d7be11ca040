//===- Kernels.h - Math functions compiled over arrays ----------*- C++ -*-===//

#ifndef KIN_TEST_ACCURACY_KERNELS_H
#define KIN_TEST_ACCURACY_KERNELS_H

#include "Functions.h"

#include "kin/Hardware/HardwareTree.h"

#include "mlir/ExecutionEngine/ExecutionEngine.h"

namespace mlir::kin::test {

/// One way to compile a function.
struct Variant {
  unsigned floatBits;
  bool fast;
  /// Zero for scalar code.
  unsigned vectorBits;
};

/// Loops that apply functions to arrays, lowered and compiled for one CPU.
class Kernels {
public:
  template <typename T>
  using Kernel = void (*)(const T *x, const T *y, T *result, int64_t count);

  /// Every count that a kernel gets is a multiple of this.
  static constexpr size_t kBlock = 480;

  /// Compiles `functions` for f32 and f64, with and without fast-math flags,
  /// on scalars and on vectors of `vectorBits`. Exits if that fails.
  Kernels(const HardwareNode &cpu, ArrayRef<Function> functions,
          unsigned vectorBits);

  template <typename T>
  Kernel<T> get(const Function &function, bool fast, bool vector) const {
    return reinterpret_cast<Kernel<T>>(
        lookup(function, {sizeof(T) * 8, fast, vector ? vectorBits : 0}));
  }

  StringRef getHardware() const { return hardware; }

private:
  void *lookup(const Function &function, Variant variant) const;

  std::string hardware;
  unsigned vectorBits;
  std::unique_ptr<ExecutionEngine> engine;
};

} // namespace mlir::kin::test

#endif // KIN_TEST_ACCURACY_KERNELS_H

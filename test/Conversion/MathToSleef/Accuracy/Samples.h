//===- Samples.h - Arguments, and the errors of results ---------*- C++ -*-===//

#ifndef KIN_TEST_ACCURACY_SAMPLES_H
#define KIN_TEST_ACCURACY_SAMPLES_H

#include "Functions.h"

#include <vector>

namespace mlir::kin::test {

/// Arguments of a function in the float type `T`, and its true values there.
template <typename T>
class Samples {
public:
  /// Enough to hold the arguments that are not random.
  static constexpr size_t kLeastCount = 2000;

  /// Special values, then random ones from every binade and from where
  /// algorithms break, `count` in all, shuffled so that a vector mixes them.
  Samples(const Function &function, size_t count, uint64_t seed);

  /// The error of `result` for sample `index`, in ULP. It is infinite for a
  /// wrong sign or special value.
  double getError(size_t index, T result) const;

  std::vector<T> x, y;

private:
  struct Truth {
    long double value;
    /// Whether C prescribes the result.
    bool special;
  };
  std::vector<Truth> truths;
};

} // namespace mlir::kin::test

#endif // KIN_TEST_ACCURACY_SAMPLES_H

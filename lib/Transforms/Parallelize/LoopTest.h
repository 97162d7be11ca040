//===- LoopTest.h - The test that guards a fast copy ------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_PARALLELIZE_LOOPTEST_H
#define KIN_TRANSFORMS_PARALLELIZE_LOOPTEST_H

#include "Analysis/Assumptions.h"
#include "Analysis/LoopAccesses.h"
#include "Codegen/Emitter.h"

namespace mlir::kin {

/// Collects what must hold of ranges and of arrays before a loop starts.
class LoopTest {
public:
  enum class Overlap : uint8_t {
    None,
    /// Two arrays may also be the same view, as in `f(a, out=a)`.
    NoneOrWhole,
  };

  /// The test goes before `scope`, and can see only what is defined outside it.
  /// What `outer` tests is known to hold.
  explicit LoopTest(Operation *scope, const LoopTest *outer = nullptr)
      : scope(scope), outer(outer) {}

  /// Whether the test could keep two arrays apart. An array is apart from
  /// itself if its elements are all different.
  bool canSeparate(Value first, Value second) const;
  void separate(Value first, Value second, Overlap allowed = Overlap::None);

  /// Whether it could keep `array` apart from all that `accesses` write, or, if
  /// it is written, touch.
  bool canIsolate(Value array, const LoopAccesses &accesses) const;
  void isolate(Value array, const LoopAccesses &accesses);

  bool empty() const { return pairs.empty() && assumptions.empty(); }

  /// Returns an `i1`.
  Value emit(Emitter &b) const;

  Assumptions assumptions;

private:
  bool isKnown(Value first, Value second, Overlap allowed) const;

  Operation *scope;
  const LoopTest *outer;
  llvm::MapVector<std::pair<Value, Value>, Overlap> pairs;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_PARALLELIZE_LOOPTEST_H

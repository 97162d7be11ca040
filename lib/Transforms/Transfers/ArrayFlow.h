//===- ArrayFlow.h - Which arrays are made from which -----------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_TRANSFERS_ARRAYFLOW_H
#define KIN_TRANSFORMS_TRANSFERS_ARRAYFLOW_H

#include "Codegen/Emitter.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace mlir::kin {

/// Whether each array that `op` gives is a view of its first operand.
bool isView(Operation *op);

/// The graph of a function's views, selects and structured control flow.
class ArrayFlow {
public:
  explicit ArrayFlow(Operation *function);

  /// The arrays that `use` may become, or that are views of it.
  Values getTargets(OpOperand &use) const { return targets.lookup(&use); }
  Values getSources(Value array) const { return sources.lookup(array); }

  /// `array`, and all that may be made from it.
  SetVector<Value> findReached(Value array) const;

  /// Each array, joined with its sources.
  const llvm::EquivalenceClasses<Value> &getFamilies() const {
    return families;
  }

private:
  DenseMap<OpOperand *, Values> targets;
  DenseMap<Value, Values> sources;
  llvm::EquivalenceClasses<Value> families;
};

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_ARRAYFLOW_H

//===- MayFail.h - Which code may raise an error ----------------*- C++ -*-===//
//
// An op fails when it raises a run-time error, which ends its function and each
// caller. Code that cannot fail needs no test of the status, and may be
// reordered. The analysis expects `kin-insert-checks` to have run.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_ANALYSIS_MAYFAIL_H
#define KIN_ANALYSIS_MAYFAIL_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::kin {

/// Whether a run of `block` may fail, judged without its module. Any call or
/// parallel loop counts, since on the host it may run out of stack or memory.
bool mayFail(Block &block);

/// Whether `op` is an integer division that some operands make fault.
bool mayTrap(Operation *op);

/// Whether `op`, which has no region, may run where the program would not have
/// run it. Upstream says so of some divisions, whatever their divisor.
inline bool isSafeToSpeculate(Operation *op) {
  return op->getNumRegions() == 0 && isPure(op) && !mayTrap(op);
}

/// Finds the functions that may fail, as a fixed point over their calls. A
/// callee is taken not to fail until it is added or marked. The answers outlast
/// the functions' bodies, so a function may be lowered once it has been added.
class MayFailAnalysis {
public:
  /// Functions may be added in any order.
  void addFunction(FunctionOpInterface function);

  /// Records that the function `name` may fail, and so may all its callers.
  void markFailing(StringAttr name);

  bool mayFail(StringAttr name) const { return failing.contains(name); }

  /// Whether `op` may fail, or an op in its regions.
  bool mayFail(Operation *op) const;

private:
  DenseSet<StringAttr> failing;
  DenseMap<StringAttr, SmallVector<StringAttr>> callers;
};

} // namespace mlir::kin

#endif // KIN_ANALYSIS_MAYFAIL_H

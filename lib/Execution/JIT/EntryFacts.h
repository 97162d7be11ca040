//===- EntryFacts.h - What a caller should know of an entry -----*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_ENTRYFACTS_H
#define KIN_EXECUTION_JIT_ENTRYFACTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

struct EntryFacts {
  /// Looks at an entry of a resolved module.
  static EntryFacts find(func::FuncOp entry);

  /// For each argument, whether it is an array that may be written.
  SmallVector<bool> writes;
  /// Whether a call is sure to end after a few operations: it reaches no loop,
  /// recursion, device or external code.
  bool isBrief = false;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_ENTRYFACTS_H

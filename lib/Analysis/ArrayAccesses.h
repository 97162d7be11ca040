//===- ArrayAccesses.h - What code does to an array -------------*- C++ -*-===//

#ifndef KIN_ANALYSIS_ARRAYACCESSES_H
#define KIN_ANALYSIS_ARRAYACCESSES_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

struct Access {
  bool reads = false;
  bool writes = false;
  /// Code that is not handed the array may reach it afterwards.
  bool escapes = false;

  explicit operator bool() const { return reads || writes; }
};

/// The position of `operand` among the arguments that its user passes on.
unsigned getArgumentNumber(OpOperand &operand);

/// Answers for a resolved module, looking into callees and kernels. Where it
/// cannot tell, it says that the array is read and written.
class AccessAnalysis {
public:
  /// What the user of `array`, and whatever that calls, does to it.
  Access getAccess(OpOperand &array);

  /// What is done to `array`, through it and every array made from it.
  Access getAllAccesses(Value array);

  /// Whether `op` itself, or what it calls, may touch memory that its operands
  /// do not name.
  bool hasHiddenEffects(Operation *op);

private:
  /// What a call, a launch or a map calls; null if it has no body to look into.
  FunctionOpInterface getCallee(Operation *op);
  /// The argument that `array` becomes in its user's callee, or null.
  Value getParameter(OpOperand &array);

  SymbolTableCollection symbols;
  DenseMap<Value, Access> accesses;
  DenseMap<Operation *, bool> hiddenEffects;
};

} // namespace mlir::kin

#endif // KIN_ANALYSIS_ARRAYACCESSES_H

//===- ArrayAccesses.h - Mod/ref analysis of arrays -------------*- C++ -*-===//
//
// Says whether code may read an array, write it, or let it escape. It follows
// the uses of the array through views, control flow and calls, and ignores the
// order of ops. Where it cannot tell, it says that all three happen.
//
//===----------------------------------------------------------------------===//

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

/// Whether `operand` is an argument of a call that gives it the attribute
/// `name`.
bool hasCallArgAttr(OpOperand &operand, StringRef name);

/// Expects a resolved module, and caches its answers.
class AccessAnalysis {
public:
  /// What the user of `array`, and whatever that calls, does to it.
  Access getAccess(OpOperand &array);

  /// The same for the memory that an `!llvm.ptr` points into.
  Access getAccessThrough(OpOperand &pointer);

  /// What is done to `array`, through it and every array made from it.
  Access getAllAccesses(Value array);

  /// Whether `op` itself, or what it calls, may touch memory that its operands
  /// do not name.
  bool hasUnknownEffects(Operation *op);

private:
  /// What a call, a launch or a map calls; null if it has no body to look into.
  FunctionOpInterface getCallee(Operation *op);
  /// The argument that `array` becomes in its user's callee, or null.
  Value getParameter(OpOperand &array);

  SymbolTableCollection symbols;
  DenseMap<Value, Access> accesses;
  DenseMap<Operation *, bool> unknownEffects;
};

} // namespace mlir::kin

#endif // KIN_ANALYSIS_ARRAYACCESSES_H

//===- ControlFlow.h - Where control flow takes a value from ----*- C++ -*-===//

#ifndef KIN_DIALECT_CONTROLFLOW_H
#define KIN_DIALECT_CONTROLFLOW_H

#include "mlir/IR/Value.h"

namespace mlir::kin {

/// The values that a select or structured control flow may pass on as `value`.
/// Upstream's `getControlFlowPredecessors` mistakes a loop's variables, since
/// it forgets that the counter comes before them.
SmallVector<Value, 2> getIncomingValues(Value value);

} // namespace mlir::kin

#endif // KIN_DIALECT_CONTROLFLOW_H

//===- Callee.h - Checks on what an op names as its callee ------*- C++ -*-===//

#ifndef KIN_DIALECT_CALLEE_H
#define KIN_DIALECT_CALLEE_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Checks that `callee` names a function or an op that can be overloaded.
LogicalResult verifyCallee(Operation *user, Attribute callee,
                           SymbolTableCollection &symbols);

/// Checks that the arrays among `arguments` live in one place.
LogicalResult verifySameDevice(DispatchSite site, ValueRange arguments);

} // namespace mlir::kin

#endif // KIN_DIALECT_CALLEE_H

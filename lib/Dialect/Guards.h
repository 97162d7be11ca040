//===- Guards.h - What guards and patterns may hold -------------*- C++ -*-===//

#ifndef KIN_DIALECT_GUARDS_H
#define KIN_DIALECT_GUARDS_H

#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Emits an error unless the guard of `overload`, if it has one, is a function
/// that returns `i1`, has no effects and reads no elements.
LogicalResult verifyGuard(Overload overload, SymbolTableCollection &symbols);

/// Emits an error unless `pattern` is one graph of pure ops.
LogicalResult verifyPattern(func::FuncOp pattern);

} // namespace mlir::kin

#endif // KIN_DIALECT_GUARDS_H

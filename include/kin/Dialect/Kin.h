//===- Kin.h - The Kin dialect ----------------------------------*- C++ -*-===//

#ifndef KIN_DIALECT_KIN_H
#define KIN_DIALECT_KIN_H

#include "kin/Dialect/Extensions.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "kin/Dialect/KinDialect.h.inc"
#include "kin/Dialect/KinEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "kin/Dialect/KinTypes.h.inc"

#define GET_ATTRDEF_CLASSES
#include "kin/Dialect/KinAttributes.h.inc"

#include "kin/Dialect/KinInterfaces.h.inc"

#define GET_OP_CLASSES
#include "kin/Dialect/KinOps.h.inc"

namespace mlir::kin {

/// Whether `type` is or holds a `!kin.var` or a `!kin.real`.
bool isGeneric(Type type);

/// The device that `type`, a memref, lives on; null for anything else.
DeviceAttr getDevice(Type type);

/// The memref `type` in the memory of `device`, or in plain memory if that is
/// null.
BaseMemRefType withDevice(BaseMemRefType type, DeviceAttr device);

/// `type` as a device's own code sees it: with no `#kin.device`.
Type eraseDevice(Type type);

/// What kind of op `name` is, such as "a terminator", if that kind cannot be
/// overloaded. Empty if it can.
StringRef getWhyNotOverloadable(OperationName name);

/// Emits an error at `loc` unless `callee` is a known op that can be
/// overloaded.
LogicalResult verifyOpCallee(Location loc, OpNameAttr callee);

/// Whether `op` may be given hardware of its own with `kin.hardware`: a linalg
/// op, or a counted loop that yields no array.
bool isPlaceable(Operation *op);

/// What an op has before it is given anything: its properties, and its own
/// attributes, with null for those that start unset. Empty if it is
/// unregistered.
SmallVector<std::pair<StringAttr, Attribute>>
getInitialAttributes(OpNameAttr op);

/// A callee as the IR spells it: `@f` or `"math.sin"`.
std::string formatCallee(Attribute callee);

/// The dense memref that stands for a tensor outside its function. Any other
/// type, and a tensor that no memref can hold, is returned as it is.
Type getBufferType(Type type);

} // namespace mlir::kin

#endif // KIN_DIALECT_KIN_H

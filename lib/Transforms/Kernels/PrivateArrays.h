//===- PrivateArrays.h - Where a work item's arrays live --------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_KERNELS_PRIVATEARRAYS_H
#define KIN_TRANSFORMS_KERNELS_PRIVATEARRAYS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// Unrolls the short loops whose counters index private arrays, and returns
/// whether there were any.
bool unrollOverPrivateArrays(func::FuncOp kernel);

/// Replaces loads of private arrays by the values stored, where constant
/// indices show which those are. Arrays of complex numbers that remain get a
/// last dimension for the two parts, so that lanes need not interleave them.
void promotePrivateArrays(func::FuncOp kernel);

/// Moves each private array into the one segment that uses it, or else makes it
/// a part of some group memory, for groups of the size `local`.
LogicalResult sharePrivateArrays(func::FuncOp kernel, ValueRange local);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_KERNELS_PRIVATEARRAYS_H

//===- Residents.h - Arrays that need no copies in each call ----*- C++ -*-===//

#ifndef KIN_TRANSFORMS_TRANSFERS_RESIDENTS_H
#define KIN_TRANSFORMS_TRANSFERS_RESIDENTS_H

#include "Transforms/Transfers/LiveRanges.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kin {

/// Has the steps of `function` read each constant from a copy that is uploaded
/// once.
void placeConstants(FunctionOpInterface function, StepDeviceFn getStepDevice,
                    SymbolTable &symbols, bool explain);

/// Moves to a device each allocation of `function` that only that device's
/// steps read and write.
void placeTemporaries(FunctionOpInterface function, StepDeviceFn getStepDevice,
                      AccessAnalysis &accesses, bool explain);

/// Whether `call` looks only at the shapes of its arrays.
bool isGuardCall(func::CallOp call);

/// Undoes the casts around a device's function that `function` has inlined the
/// controller of. A result that is cast to the device is copied there.
LogicalResult adoptDeviceArrays(FunctionOpInterface function,
                                StepDeviceFn getStepDevice,
                                AccessAnalysis &accesses);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_RESIDENTS_H

//===- Residents.h - Arrays that need no copies in each call ----*- C++ -*-===//

#ifndef KIN_TRANSFORMS_TRANSFERS_RESIDENTS_H
#define KIN_TRANSFORMS_TRANSFERS_RESIDENTS_H

#include "Transforms/Transfers/LiveRanges.h"

namespace mlir::kin {

/// Has the steps of `function` read each constant from a copy that is uploaded
/// once.
void placeConstants(FunctionOpInterface function, StepDeviceFn getStepDevice,
                    SymbolTable &symbols, bool explain);

/// Moves to a device each allocation of `function` that only that device's
/// steps read and write.
void placeTemporaries(FunctionOpInterface function, StepDeviceFn getStepDevice,
                      AccessAnalysis &accesses, bool explain);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_RESIDENTS_H

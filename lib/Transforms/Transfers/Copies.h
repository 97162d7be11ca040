//===- Copies.h - Carries out a stay ----------------------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_TRANSFERS_COPIES_H
#define KIN_TRANSFORMS_TRANSFERS_COPIES_H

#include "Transforms/Transfers/LiveRanges.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::kin {

/// Copies the arrays of each stay to their device and back, and gives the steps
/// the device's copies. With `explain`, a remark says what became of each
/// array. Returns the copies back.
SmallVector<gpu::MemcpyOp> emitCopies(ArrayRef<Stay> stays,
                                      SymbolTable &symbols, bool explain);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_COPIES_H

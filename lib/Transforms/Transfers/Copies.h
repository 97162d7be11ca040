//===- Copies.h - Uploads and downloads for live ranges ---------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_TRANSFERS_COPIES_H
#define KIN_TRANSFORMS_TRANSFERS_COPIES_H

#include "Transforms/Transfers/LiveRanges.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::kin {

/// Gives each range its buffer, uploads and downloads, and makes its steps use
/// the buffer. With `explain`, a remark says what became of each array. Returns
/// the downloads.
SmallVector<gpu::MemcpyOp> emitCopies(ArrayRef<LiveRange> ranges,
                                      SymbolTable &symbols, bool explain);

/// Marks as `kin.serial` each parallel op of `module` whose iterations may
/// share an array that one of `downloads` writes. In SharedDownloads.cpp.
void serializeSharedDownloads(ModuleOp module,
                              ArrayRef<gpu::MemcpyOp> downloads, bool explain);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_TRANSFERS_COPIES_H

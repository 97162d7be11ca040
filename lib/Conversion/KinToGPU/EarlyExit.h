//===- EarlyExit.h - Skips the code after a failure -------------*- C++ -*-===//
//
// Element 0 of a work item's failure `state` is its status: zero while it runs,
// positive once it has failed, and negative if it has stopped because another
// item of its group failed.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CONVERSION_KINTOGPU_EARLYEXIT_H
#define KIN_CONVERSION_KINTOGPU_EARLYEXIT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::kin {

/// How code learns that an op has set the status.
enum class Exit : uint8_t {
  /// The op is an `scf.if` that sets it whenever its condition holds.
  IfTaken,
  ReadStatus,
};
/// The ops that may set the status.
using Exits = DenseMap<Operation *, Exit>;

/// Makes `function` return, with results that mean nothing, once it has failed.
LogicalResult returnOnFailure(func::FuncOp function, Value state,
                              const Exits &exits);

/// Makes a failed item skip to the end of `kernel`, whose first op defines
/// `state`. It still reaches the next barrier, and there its whole group stops.
LogicalResult stopOnFailure(gpu::GPUFuncOp kernel, Value state, Exits exits);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_EARLYEXIT_H

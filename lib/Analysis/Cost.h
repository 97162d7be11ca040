//===- Cost.h - Rough costs of scalar code ----------------------*- C++ -*-===//

#ifndef KIN_ANALYSIS_COST_H
#define KIN_ANALYSIS_COST_H

#include "mlir/IR/Block.h"

namespace mlir::kin {

/// Stands for a cost that only the run can tell, as of a call or a `while`.
inline constexpr int64_t kUnboundedCost = int64_t{1} << 30;

/// About how many simple instructions one run of `block` takes, up to
/// `kUnboundedCost`. It only tunes code, and never changes a result.
int64_t estimateCost(Block &block);
int64_t estimateCost(Operation *op);

/// The fewest runs of `block`, `lanes` at a time, that are worth handing to
/// another thread.
int64_t chooseGrain(Block &block, int64_t lanes);

} // namespace mlir::kin

#endif // KIN_ANALYSIS_COST_H

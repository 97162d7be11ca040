//===- Trips.h - The trips of a parallel loop -------------------*- C++ -*-===//

#ifndef KIN_CODEGEN_TRIPS_H
#define KIN_CODEGEN_TRIPS_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::kin {

/// How often `loop` runs in each dimension, with what `mapping` makes of its
/// bounds and steps.
inline Values countTrips(Emitter &b, scf::ParallelOp loop,
                         const IRMapping &mapping = {}) {
  Values begins = lookupAll(mapping, loop.getLowerBound());
  Values ends = lookupAll(mapping, loop.getUpperBound());
  Values steps = lookupAll(mapping, loop.getStep()), counts;
  for (auto [begin, end, step] : llvm::zip_equal(begins, ends, steps))
    // The step has been checked only if the range is not empty.
    counts.push_back(
        b.ceilDiv(b.sub(b.max(begin, end), begin), b.max(step, b.index(1))));
  return counts;
}

} // namespace mlir::kin

#endif // KIN_CODEGEN_TRIPS_H

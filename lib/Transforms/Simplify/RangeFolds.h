//===- RangeFolds.h - Removes what ranges decide ----------------*- C++ -*-===//

#ifndef KIN_TRANSFORMS_SIMPLIFY_RANGEFOLDS_H
#define KIN_TRANSFORMS_SIMPLIFY_RANGEFOLDS_H

#include "Analysis/Ranges.h"
#include "Codegen/Emitter.h"

namespace mlir::kin {

/// `p` as an `index`, modulo 2^64.
Value emitPolynomial(Emitter &b, const Polynomial &p);

/// Whether `root` checks an index, or wraps one that may be negative.
bool hasIndexTests(Operation *root);

/// Removes the checks, choices and remainders in `root` that `ranges` decides.
/// If that has a scope, it gains the assumptions that are worth a test. What
/// becomes dead is left in place.
void foldRanges(Operation *root, Ranges &ranges);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_SIMPLIFY_RANGEFOLDS_H

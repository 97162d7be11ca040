//===- Expansions.h - Rewrites of any device code ---------------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOGPU_EXPANSIONS_H
#define KIN_CONVERSION_KINTOGPU_EXPANSIONS_H

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::kin {

/// Turns the parallel loops, maps, reductions and copies in `function` into
/// loops that one work item runs.
void expandToSerialLoops(Operation *function);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOGPU_EXPANSIONS_H

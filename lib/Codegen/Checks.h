//===- Checks.h - Run-time checks for upstream ops --------------*- C++ -*-===//

#ifndef KIN_CODEGEN_CHECKS_H
#define KIN_CODEGEN_CHECKS_H

#include "Codegen/Emitter.h"
#include "kin/Dialect/Kin.h"

namespace mlir::kin {

/// Emits a `kin.check`, unless `holds` is the constant true.
void emitCheck(Emitter &b, ErrorCode code, Value holds, const Twine &message,
               ValueRange values = {});

/// Whether `scale` times all of `factors` fits in 64 unsigned bits.
Value productFits(Emitter &b, int64_t scale, ValueRange factors);

/// Checks that an array of `type` can have these sizes.
void checkAllocation(Emitter &b, MemRefType type, ValueRange dynamicSizes);

/// Guards `op` against what is always an error: a division that traps, a size
/// that cannot be allocated, a step that never ends, shapes that disagree, or a
/// range that cannot be launched.
void insertChecks(Operation *op);

} // namespace mlir::kin

#endif // KIN_CODEGEN_CHECKS_H

//===- Forall.h - scf.forall as scf.parallel --------------------*- C++ -*-===//

#ifndef KIN_CODEGEN_FORALL_H
#define KIN_CODEGEN_FORALL_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// Replaces `op` with an `scf.parallel`, unless it works on tensors.
LogicalResult expandForall(scf::ForallOp op);

} // namespace mlir::kin

#endif // KIN_CODEGEN_FORALL_H

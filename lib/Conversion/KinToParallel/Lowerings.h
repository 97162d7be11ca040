//===- Lowerings.h - Each parallel op, as runtime calls ---------*- C++ -*-===//

#ifndef KIN_CONVERSION_KINTOPARALLEL_LOWERINGS_H
#define KIN_CONVERSION_KINTOPARALLEL_LOWERINGS_H

#include "Conversion/KinToParallel/Outliner.h"
#include "kin/Dialect/CPU/CPU.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kin {

/// Each emits the op's work before it, and returns the op's results.
Values lowerMap(const Outliner &outliner, MapOp op);
Values lowerReduce(const Outliner &outliner, ReduceOp op);
Values lowerParallel(const Outliner &outliner, scf::ParallelOp op);
Values lowerGroups(const Outliner &outliner, cpu::GroupsOp op);

} // namespace mlir::kin

#endif // KIN_CONVERSION_KINTOPARALLEL_LOWERINGS_H

//===- MemoryModel.h - Atomics and memory spaces on the host ----*- C++ -*-===//

#ifndef KIN_TRANSFORMS_KERNELS_MEMORYMODEL_H
#define KIN_TRANSFORMS_KERNELS_MEMORYMODEL_H

#include "kin/Dialect/ModuleHardware.h"

namespace mlir::kin {

/// Rewrites the atomics of `kernel` on group and private memory as plain
/// accesses, since one thread runs a group. Those on group memory become an
/// `scf.execute_region`, which lanes run one at a time.
void unlockLocalAtomics(Operation *kernel);

/// Takes `#gpu.address_space` out of the host's functions and globals, where
/// all memory is alike.
LogicalResult eraseAddressSpaces(ModuleOp module,
                                 const ModuleHardware &hardware);

} // namespace mlir::kin

#endif // KIN_TRANSFORMS_KERNELS_MEMORYMODEL_H

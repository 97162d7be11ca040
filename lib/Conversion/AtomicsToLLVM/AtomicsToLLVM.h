//===- AtomicsToLLVM.h - Atomics and fences in LLVM -------------*- C++ -*-===//

#ifndef KIN_CONVERSION_ATOMICSTOLLVM_ATOMICSTOLLVM_H
#define KIN_CONVERSION_ATOMICSTOLLVM_ATOMICSTOLLVM_H

#include "kin/Dialect/ModuleHardware.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::kin {

/// The atomics of the host, or of one kind of device.
struct AtomicTarget {
  static AtomicTarget getHost();

  /// What errors call it.
  StringRef name = "the device";
  /// LLVM's names for two of the scopes. The system's has none.
  StringRef groupScope = "workgroup", deviceScope = "device";
  /// The order of an upstream atomic that has no `kin.order`.
  MemoryOrder defaultOrder = MemoryOrder::Relaxed;
  /// The narrowest element that `llvm.atomicrmw` may have.
  unsigned minBits = 32;
  /// Whether `llvm.atomicrmw` may do this arithmetic. Null means never.
  bool (*hasFloatAtomic)(arith::AtomicRMWKind, FloatType) = nullptr;
};

/// Lowers every atomic and fence in `root`, Kin's and upstream's.
LogicalResult lowerAtomics(Operation *root, const AtomicTarget &target);

/// Lowers only Kin's atomics and fences, in the host's functions.
LogicalResult lowerKinAtomics(ModuleOp module, const ModuleHardware &hardware);

/// Rewrites Kin's atomics and fences as the upstream ops that
/// docs/internals/gpu.md promises to a back end. `lowerAtomics` reads that form
/// too.
void convertAtomicsToUpstream(Operation *root);

} // namespace mlir::kin

#endif // KIN_CONVERSION_ATOMICSTOLLVM_ATOMICSTOLLVM_H

//===- Atomics.h - What an atomic does to its element -----------*- C++ -*-===//

#ifndef KIN_CODEGEN_ATOMICS_H
#define KIN_CODEGEN_ATOMICS_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::kin {

/// What the atomic `op`, Kin's or upstream's, leaves in an element that held
/// `old`. Null for a load.
Value emitAtomicUpdate(Emitter &b, Operation *op, Value old);

/// An atomic that replaces an element with `update` of it.
memref::GenericAtomicRMWOp
createGenericAtomic(Emitter &b, Value array, ValueRange indices,
                    function_ref<Value(Value)> update);

/// A compare-and-swap, for which upstream has no op but a generic atomic:
///
///   memref.generic_atomic_rmw %array[%i] : memref<?xi32> {
///   ^bb0(%old: i32):
///     %same = arith.cmpi eq, %old, %expected : i32
///     %new = arith.select %same, %desired, %old : i32
///     memref.atomic_yield %new : i32
///   }
struct CompareAndSwap {
  memref::GenericAtomicRMWOp create(Emitter &b, Value array,
                                    ValueRange indices) const;
  static std::optional<CompareAndSwap> match(memref::GenericAtomicRMWOp op);

  /// Only the bits of `expected` count, whatever its type.
  Value expected, desired;
};

} // namespace mlir::kin

#endif // KIN_CODEGEN_ATOMICS_H

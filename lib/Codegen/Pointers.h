//===- Pointers.h - Between memrefs and addresses ---------------*- C++ -*-===//
//
// These cross to the LLVM dialect through unrealized casts, which cancel when
// the memrefs are lowered too.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CODEGEN_POINTERS_H
#define KIN_CODEGEN_POINTERS_H

#include "Codegen/Emitter.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

namespace mlir::kin {

inline Type getPointerType(Builder &b) {
  return LLVM::LLVMPointerType::get(b.getContext());
}

/// What `type` becomes in the LLVM dialect, or null if it cannot be lowered.
Type getLoweredType(Type type);

/// `value` as `type`, where one is the lowered form of the other.
Value castLowered(Emitter &b, Value value, Type type);

/// The address of element (0, ..., 0) of a strided memref.
Value getFirstElementAddress(Emitter &b, Value memref);

/// A `memref<?xT>` of the `count` elements at `address`.
Value viewAsMemRef(Emitter &b, Value address, Type element, Value count);

/// Room for `count` values of the LLVM type `type`, on the stack. It is
/// reserved once, however many loops are around the insertion point.
Value allocateOnStack(Emitter &b, Type type, int64_t count = 1);

/// Loads or stores entry `position` of an array of the value's LLVM type.
Value loadField(Emitter &b, Value array, Type type, int64_t position);
void storeField(Emitter &b, Value array, Value value, int64_t position);

} // namespace mlir::kin

#endif // KIN_CODEGEN_POINTERS_H

//===- Pointers.h - Between memrefs and addresses ---------------*- C++ -*-===//
//
// These cross to the LLVM dialect through unrealized casts, which cancel when
// the memrefs are lowered too.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_CODEGEN_POINTERS_H
#define KIN_CODEGEN_POINTERS_H

#include "Codegen/Emitter.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::kin {

inline Type getPointerType(Builder &b) {
  return LLVM::LLVMPointerType::get(b.getContext());
}

/// A constant for code that must stay in the LLVM dialect.
inline Value getLLVMConstant(Emitter &b, uint64_t value) {
  return LLVM::ConstantOp::create(b, b.getI64Type(),
                                  static_cast<int64_t>(value));
}

/// What `type` becomes in the LLVM dialect, or null if it cannot be lowered.
Type getLoweredType(Type type);

/// `value` as `type`, where one is the lowered form of the other.
Value castLowered(Emitter &b, Value value, Type type);

/// The descriptor that a strided memref becomes.
MemRefDescriptor getDescriptor(Emitter &b, Value memref);

/// The address of an element of a strided memref.
Value getElementAddress(Emitter &b, Value memref, ValueRange indices);

/// The address of element (0, ..., 0) of a strided memref.
inline Value getFirstElementAddress(Emitter &b, Value memref) {
  return getElementAddress(b, memref, {});
}

/// A dense memref of `type`, with these `sizes`, at `address`. To free it is to
/// free `block`, if that is given.
Value viewAsMemRef(Emitter &b, Value address, MemRefType type, ValueRange sizes,
                   Value block = {});

/// A `memref<?xT>` of the `count` elements at `address`.
Value viewAsMemRef(Emitter &b, Value address, Type element, Value count);

/// A `memref.reinterpret_cast` of `base`. It uses each of the values only where
/// `type` is dynamic.
Value reinterpretAs(Emitter &b, MemRefType type, Value base, Value offset,
                    ValueRange sizes, ValueRange strides);

/// The first block of the function or parallel body that `block` is in. What is
/// allocated there is allocated once, whatever loops lie between the two.
Block &getFrameEntry(Block *block);

/// Room for `count` values of the LLVM type `type`, in the frame's entry block.
Value allocateOnStack(Emitter &b, Type type, int64_t count = 1);

/// A dense array that is marked `kin.temporary`. The caller frees it.
Value allocateTemporary(Emitter &b, Type element, ValueRange sizes);

/// Loads or stores entry `position` of an array of the value's LLVM type.
Value loadField(Emitter &b, Value array, Type type, int64_t position);
void storeField(Emitter &b, Value array, Value value, int64_t position);

} // namespace mlir::kin

#endif // KIN_CODEGEN_POINTERS_H

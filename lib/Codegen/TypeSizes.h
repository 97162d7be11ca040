//===- TypeSizes.h - The sizes of numbers and arrays ------------*- C++ -*-===//

#ifndef KIN_CODEGEN_TYPESIZES_H
#define KIN_CODEGEN_TYPESIZES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::kin {

/// An address that is a multiple of this suits any vector, and no vector's
/// access from it straddles two lines.
inline constexpr int64_t kCacheLineBytes = 64;

/// The width of an integer, an index or a float, or of a vector's elements.
inline unsigned getBitWidth(Type type) {
  Type number = getElementTypeOrSelf(type);
  return number.isIndex() ? IndexType::kInternalStorageBitWidth
                          : number.getIntOrFloatBitWidth();
}

/// The bytes from one element of a memref to the next, or nothing if the type's
/// own dialect decides that.
std::optional<int64_t> getElementBytes(Type type);

/// The bytes of a dense array with a static shape, unless its element has no
/// known size, or they are so many that aligning them could overflow.
std::optional<int64_t> getArrayBytes(MemRefType type);

} // namespace mlir::kin

#endif // KIN_CODEGEN_TYPESIZES_H

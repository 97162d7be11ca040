//===- TypeSizes.h - The size of a static array -----------------*- C++ -*-===//

#ifndef KIN_CODEGEN_TYPESIZES_H
#define KIN_CODEGEN_TYPESIZES_H

#include "Codegen/HostCode.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace mlir::kin {

/// The bytes of a dense array with a static shape, unless its element has no
/// known size, or they are so many that aligning them could overflow.
inline std::optional<int64_t> getArrayBytes(MemRefType type) {
  std::optional<int64_t> bytes = getElementBytes(type.getElementType());
  for (int64_t size : type.getShape())
    if (bytes)
      bytes = llvm::checkedMul(*bytes, size);
  return bytes < INT64_MAX / 2 ? bytes : std::nullopt;
}

} // namespace mlir::kin

#endif // KIN_CODEGEN_TYPESIZES_H

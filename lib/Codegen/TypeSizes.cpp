//===- TypeSizes.cpp - The sizes of numbers and arrays --------------------===//

#include "Codegen/TypeSizes.h"

#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

std::optional<int64_t> kin::getElementBytes(Type type) {
  auto getPaddedBytes = [](int64_t bits) {
    return static_cast<int64_t>(llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)));
  };
  if (type.isIntOrIndexOrFloat()) {
    // No scalar is aligned to more than 16 bytes.
    int64_t bits = getBitWidth(type);
    return bits <= 128 ? getPaddedBytes(bits) : (bits + 127) / 128 * 16;
  }
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getPaddedBytes(getBitWidth(complex.getElementType()));
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || vector.isScalable() ||
      !vector.getElementType().isIntOrIndexOrFloat())
    return std::nullopt;
  // Only the last dimension is an LLVM vector; the others are arrays.
  int64_t lanes = vector.getRank() == 0 ? 1 : vector.getShape().back();
  return vector.getNumElements() / lanes *
         getPaddedBytes(lanes * getBitWidth(vector.getElementType()));
}

std::optional<int64_t> kin::getArrayBytes(MemRefType type) {
  std::optional<int64_t> bytes = getElementBytes(type.getElementType());
  for (int64_t size : type.getShape())
    if (bytes)
      bytes = llvm::checkedMul(*bytes, size);
  return bytes < INT64_MAX / 2 ? bytes : std::nullopt;
}

//===- Strides.cpp - Arrays with any strides ------------------------------===//

#include "Execution/Values/Strides.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace mlir;

SmallVector<int64_t> kin::getRowMajorStrides(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides(shape.size(), 1);
  for (size_t d = shape.size(); d > 1; --d)
    strides[d - 2] = strides[d - 1] * shape[d - 1];
  return strides;
}

bool kin::isRowMajor(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides) {
  for (auto [size, stride, dense] :
       llvm::zip_equal(shape, strides, getRowMajorStrides(shape)))
    if (size > 1 && stride != dense)
      return false;
  return true;
}

/// `bytes` is a constant for the usual sizes, which makes each copy one move.
template <typename Size>
static void copyElements(ArrayRef<int64_t> shape, Size bytes, const char *from,
                         const int64_t *fromStrides, char *to,
                         const int64_t *toStrides) {
  int64_t fromStep = *fromStrides * static_cast<int64_t>(bytes);
  int64_t toStep = *toStrides * static_cast<int64_t>(bytes);
  for (int64_t i = 0, size = shape.front(); i < size; ++i) {
    if (shape.size() == 1)
      std::memcpy(to + i * toStep, from + i * fromStep, bytes);
    else
      copyElements(shape.drop_front(), bytes, from + i * fromStep,
                   fromStrides + 1, to + i * toStep, toStrides + 1);
  }
}

void kin::copyStrided(ArrayRef<int64_t> shape, size_t elementBytes,
                      const char *from, ArrayRef<int64_t> fromStrides, char *to,
                      ArrayRef<int64_t> toStrides) {
  if (llvm::is_contained(shape, 0))
    return;
  if (isRowMajor(shape, fromStrides) && isRowMajor(shape, toStrides)) {
    std::memcpy(to, from, llvm::product_of(shape) * elementBytes);
    return;
  }
  auto copy = [&](auto bytes) {
    copyElements(shape, bytes, from, fromStrides.data(), to, toStrides.data());
  };
  if (elementBytes == 4)
    copy(std::integral_constant<size_t, 4>());
  else if (elementBytes == 8)
    copy(std::integral_constant<size_t, 8>());
  else
    copy(elementBytes);
}

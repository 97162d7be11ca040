//===- Strides.h - Arrays with any strides ----------------------*- C++ -*-===//

#ifndef KIN_EXECUTION_VALUES_STRIDES_H
#define KIN_EXECUTION_VALUES_STRIDES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::kin {

/// The strides, in elements, of a dense array in row-major order.
SmallVector<int64_t> getRowMajorStrides(ArrayRef<int64_t> shape);

/// Whether `strides` lay `shape` out densely in row-major order.
bool isRowMajor(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides);

/// Copies an array. The pointers are to the first elements, and the strides are
/// in elements of `elementBytes`.
void copyStrided(ArrayRef<int64_t> shape, size_t elementBytes, const char *from,
                 ArrayRef<int64_t> fromStrides, char *to,
                 ArrayRef<int64_t> toStrides);

} // namespace mlir::kin

#endif // KIN_EXECUTION_VALUES_STRIDES_H

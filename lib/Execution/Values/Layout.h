//===- Layout.h - Values as compiled code keeps them ------------*- C++ -*-===//
//
// A `HostArray` is dense. Compiled code wants the strides that a type asks for,
// and vectors as LLVM stores them: rows of packed bits, each padded to a power
// of two.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_EXECUTION_VALUES_LAYOUT_H
#define KIN_EXECUTION_VALUES_LAYOUT_H

#include "Execution/Values/EntrySignature.h"
#include "Execution/Values/HostArray.h"

namespace mlir::kin {

/// Where the elements of a memref are. A scalar or a vector has rank 0.
struct ArrayView {
  /// The address that `offset` counts from.
  char *base = nullptr;
  /// In elements, like the strides.
  int64_t offset = 0;
  SmallVector<int64_t> sizes;
  SmallVector<int64_t> strides;
  /// Keeps the elements alive. Null if they belong to the compiled code.
  std::shared_ptr<char> owner;
};

/// The bytes of one of `type`'s elements.
size_t getElementBytes(ValueType type);

/// Lays `array` out as `type` asks. The view shares the array's data if that is
/// already right.
llvm::Expected<ArrayView> layOut(const HostArray &array, ValueType type);

/// The inverse of `layOut`. The array shares the view's data if that is dense
/// and has an owner.
llvm::Expected<HostArray> gather(const ArrayView &view, ValueType type);

} // namespace mlir::kin

#endif // KIN_EXECUTION_VALUES_LAYOUT_H

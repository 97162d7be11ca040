//===- HostArray.h - Values on the host -------------------------*- C++ -*-===//

#ifndef KIN_EXECUTION_VALUES_HOSTARRAY_H
#define KIN_EXECUTION_VALUES_HOSTARRAY_H

#include "mlir/IR/Types.h"
#include "llvm/ADT/APInt.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>

namespace mlir::kin {

/// The alignment of the memory that Kin gives to compiled code.
inline constexpr size_t kArrayAlignment = 64;

/// Allocates `bytes` that are aligned, and not initialized.
llvm::Expected<std::shared_ptr<char>> allocateBuffer(size_t bytes);

/// Whether a `HostArray` can hold `type`: an integer, `index`, `f16`, `bf16`,
/// `f32`, `f64`, or a complex number of one of those floats.
bool isHostScalar(Type type);

/// The bits of a scalar's value, and the bytes that it takes in an array.
unsigned getScalarBits(Type type);
size_t getScalarBytes(Type type);

/// Converts between an integer or a float in memory and its bits.
APInt loadScalar(Type type, const char *from);
void storeScalar(Type type, const APInt &bits, char *to);

/// A shape as NumPy writes it, such as `(3,)` or `(2, 3)`.
std::string formatShape(ArrayRef<int64_t> shape);

/// An argument or a result, as dense scalars in row-major order. A number has
/// rank 0, and a vector's dimensions follow those of the memref that holds it.
/// Copies share their data.
class HostArray {
public:
  /// Fails if the elements do not fit in memory. They are not initialized.
  static llvm::Expected<HostArray> allocate(Type scalar,
                                            ArrayRef<int64_t> shape);

  HostArray(Type scalar, ArrayRef<int64_t> shape, std::shared_ptr<char> data)
      : scalar(scalar), shape(shape), data(std::move(data)) {}

  Type getScalarType() const { return scalar; }
  ArrayRef<int64_t> getShape() const { return shape; }
  const std::shared_ptr<char> &getData() const { return data; }
  size_t getNumBytes() const;

  /// The bytes of an array with `shape`, unless they are too many to count.
  static std::optional<int64_t> countBytes(Type scalar,
                                           ArrayRef<int64_t> shape);

private:
  Type scalar;
  SmallVector<int64_t, 4> shape;
  std::shared_ptr<char> data;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_VALUES_HOSTARRAY_H

//===- Plan.h - What a descriptor asks for, and its layout ------*- C++ -*-===//
//
// The layout is that of cuFFTDx, on all hardware. A transform is shared by
// `stride` work items, and item `t` holds the elements `t + i * stride` of its
// input and its output.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_LIBRARY_FFT_PLAN_H
#define KIN_LIBRARY_FFT_PLAN_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

namespace mlir::kin::fft {

// These are numbered as libmathdx numbers them.
enum class Kind : uint8_t { C2C, R2C, C2R };
enum class Direction : uint8_t { Forward, Inverse };
enum class Execution : uint8_t { Thread, Block };
enum class ComplexLayout : uint8_t { Natural, Packed, Full };
enum class RealMode : uint8_t { Normal, Folded };

/// The most elements that one item holds, and the longest transform without a
/// loop or a table.
inline constexpr int64_t kMaxPerItem = 64;
inline constexpr int64_t kLargestSize = 4096;
inline constexpr int64_t kMaxItems = 1024;

/// The input or the output of one transform.
struct Signal {
  /// Two real elements share one complex element of an array.
  bool isReal;
  int64_t length;
  /// How many elements a private array has room for.
  int64_t perItem;
};

struct Plan {
  /// Checks `fields`, and chooses the tunings that they leave out.
  static llvm::Expected<Plan> read(DictionaryAttr fields);
  /// The normalized fields.
  DictionaryAttr write() const;

  bool isBlock() const { return execution == Execution::Block; }
  bool isFolded() const { return realMode == RealMode::Folded; }
  /// The length of the complex transform that does the work.
  int64_t getCoreLength() const { return isFolded() ? size / 2 : size; }

  ComplexType getValueType() const { return ComplexType::get(precision); }
  int64_t getValueBytes() const {
    return precision.getIntOrFloatBitWidth() / 4;
  }
  Signal getInput() const;
  Signal getOutput() const;
  int64_t getStride() const;
  /// The complex elements of a private array.
  int64_t getStorageSize() const;
  /// The complex elements of group memory that each transform should get. It
  /// can make do with `size`.
  int64_t getScratchSize() const;

  int64_t size = 0;
  /// `f32` or `f64`; in a generic overload, also a type variable.
  Type precision;
  Kind kind = Kind::C2C;
  Direction direction = Direction::Forward;
  Execution execution = Execution::Thread;
  ComplexLayout layout = ComplexLayout::Natural;
  RealMode realMode = RealMode::Normal;
  /// The compute capability, such as 90, or 0 for that of the hardware.
  int64_t sm = 0;
  int64_t fftsPerBlock = 1;
  int64_t elementsPerThread = 0;
};

/// Whether `length` has a prime factor that one item cannot transform.
bool needsBluestein(int64_t length);

/// The length of Bluestein's convolution for a transform of `length`.
int64_t getPaddedLength(int64_t length);

/// The items that share a transform of `size`, if each holds `perItem`.
int64_t getStride(int64_t size, int64_t perItem);

/// What `elements_per_thread` may be, ascending, for `batch` transforms of
/// `size` in a group.
SmallVector<int64_t> getValidElementsPerThread(int64_t size, int64_t batch);

/// One of those, which must exist.
int64_t chooseElementsPerThread(int64_t size, int64_t batch);

/// The `ffts_per_block` that makes a group of a good size.
int64_t suggestBatch(int64_t size, int64_t perItem);

} // namespace mlir::kin::fft

#endif // KIN_LIBRARY_FFT_PLAN_H

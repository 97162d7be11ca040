//===- Layout.cpp - Values as compiled code keeps them --------------------===//

#include "Execution/Values/Layout.h"

#include "Runtime/Arrays/Arrays.h"
#include "Support/Errors.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cstring>

using namespace mlir;
using namespace mlir::kin;
using llvm::Expected;

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

namespace {
/// The innermost dimension of a vector. A scalar is a row of one.
struct Row {
  explicit Row(ValueType type)
      : scalar(type.getScalarType()),
        length(type.getVectorShape().empty() ? 1
                                             : type.getVectorShape().back()),
        denseBytes(length * getScalarBytes(scalar)),
        bytes(isa<VectorType>(type.getElementType())
                  ? llvm::PowerOf2Ceil(
                        llvm::divideCeil(length * getScalarBits(scalar), 8))
                  : denseBytes) {}

  /// Whether LLVM stores it as a `HostArray` does.
  bool isDense() const {
    return bytes == denseBytes &&
           (length == 1 || getScalarBits(scalar) == 8 * getScalarBytes(scalar));
  }

  void pack(const char *from, char *to) const;
  void unpack(const char *from, char *to) const;

  Type scalar;
  size_t length;
  size_t denseBytes;
  size_t bytes;
};
} // namespace

void Row::pack(const char *from, char *to) const {
  APInt bits(8 * bytes, 0);
  for (size_t i = 0; i < length; ++i)
    bits.insertBits(loadScalar(scalar, from + i * getScalarBytes(scalar)),
                    i * getScalarBits(scalar));
  llvm::StoreIntToMemory(bits, reinterpret_cast<uint8_t *>(to), bytes);
}

void Row::unpack(const char *from, char *to) const {
  APInt bits(8 * bytes, 0);
  llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t *>(from), bytes);
  unsigned width = getScalarBits(scalar);
  for (size_t i = 0; i < length; ++i)
    storeScalar(scalar, bits.extractBits(width, i * width),
                to + i * getScalarBytes(scalar));
}

size_t kin::getElementBytes(ValueType type) {
  Row row(type);
  return llvm::product_of(type.getVectorShape()) / row.length * row.bytes;
}

/// The elements of `array` in row-major order, each as LLVM stores it.
static Expected<std::shared_ptr<char>> packRows(const HostArray &array,
                                                ValueType type) {
  Row row(type);
  if (row.isDense())
    return array.getData();
  size_t count = array.getNumBytes() / row.denseBytes;
  Expected<std::shared_ptr<char>> rows = allocateBuffer(count * row.bytes);
  for (size_t i = 0; rows && i < count; ++i)
    row.pack(array.getData().get() + i * row.denseBytes,
             rows->get() + i * row.bytes);
  return rows;
}

static Expected<HostArray> unpackRows(std::shared_ptr<char> rows,
                                      ArrayRef<int64_t> shape, ValueType type) {
  Row row(type);
  if (row.isDense())
    return HostArray(row.scalar, shape, std::move(rows));
  Expected<HostArray> array = HostArray::allocate(row.scalar, shape);
  if (!array)
    return array;
  for (size_t i = 0, n = array->getNumBytes() / row.denseBytes; i < n; ++i)
    row.unpack(rows.get() + i * row.bytes,
               array->getData().get() + i * row.denseBytes);
  return array;
}

//===----------------------------------------------------------------------===//
// Strides
//===----------------------------------------------------------------------===//

/// Takes the strides and offset that `memref` fixes, and chooses the others so
/// that they add no overlap. Fails if the arithmetic overflows.
static LogicalResult chooseStrides(MemRefType memref, ArrayView &view) {
  std::tie(view.strides, view.offset) = memref.getStridesAndOffset();
  if (ShapedType::isDynamic(view.offset))
    view.offset = 0;

  int64_t extent = 1;
  auto extend = [&](int64_t size, int64_t stride) {
    int64_t reach = 0;
    return size <= 1 ||
           (!llvm::MulOverflow(size - 1, std::abs(stride), reach) &&
            !llvm::AddOverflow(extent, reach, extent));
  };
  for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides))
    if (ShapedType::isStatic(stride) && !extend(size, stride))
      return failure();
  for (size_t d : llvm::reverse(llvm::seq(view.sizes.size()))) {
    if (ShapedType::isStatic(view.strides[d]))
      continue;
    view.strides[d] = extent;
    if (!extend(view.sizes[d], extent))
      return failure();
  }
  return success();
}

static llvm::Error makeTooLargeError() {
  return makeError("its layout spans more memory than can be addressed");
}

/// Gives `view` memory that holds its elements, with an aligned base.
static llvm::Error allocate(ArrayView &view, int64_t elementBytes) {
  // The sum of the negative steps from the base, and that of the others.
  std::array<uint64_t, 2> reach = {0, 1};
  auto step = [&](int64_t count, int64_t stride) {
    uint64_t &sum = reach[stride >= 0];
    sum = llvm::SaturatingMultiplyAdd<uint64_t>(count, std::abs(stride), sum);
  };
  step(1, view.offset);
  for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides))
    step(std::max<int64_t>(size - 1, 0), stride);
  if (llvm::SaturatingAdd(reach[0], reach[1]) >
      static_cast<uint64_t>(INT64_MAX / elementBytes))
    return makeTooLargeError();

  size_t before = llvm::alignTo(reach[0] * elementBytes, kArrayAlignment);
  if (llvm::Error error =
          allocateBuffer(before + reach[1] * elementBytes).moveInto(view.owner))
    return error;
  view.base = view.owner.get() + before;
  return llvm::Error::success();
}

static bool isRowMajor(const ArrayView &view) {
  for (auto [size, stride, dense] :
       llvm::zip_equal(view.sizes, view.strides, computeStrides(view.sizes)))
    if (size > 1 && stride != dense)
      return false;
  return true;
}

/// The elements of `view` in row-major order.
static Expected<std::shared_ptr<char>> gatherElements(const ArrayView &view,
                                                      int64_t elementBytes) {
  char *first = view.base + view.offset * elementBytes;
  if (view.owner && isRowMajor(view))
    return std::shared_ptr<char>(view.owner, first);
  size_t bytes = elementBytes;
  for (size_t size : view.sizes)
    bytes = llvm::SaturatingMultiply(bytes, size);
  Expected<std::shared_ptr<char>> dense = allocateBuffer(bytes);
  if (dense)
    kinrt_copy_elements(dense->get(), computeStrides(view.sizes).data(), first,
                        view.strides.data(), view.sizes.data(),
                        std::ssize(view.sizes), elementBytes);
  return dense;
}

Expected<ArrayView> kin::layOut(const HostArray &array, ValueType type) {
  std::shared_ptr<char> dense;
  if (llvm::Error error = packRows(array, type).moveInto(dense))
    return error;
  ArrayView view;
  llvm::append_range(view.sizes,
                     array.getShape().drop_back(type.getVectorShape().size()));
  view.strides = computeStrides(view.sizes);
  auto memref = dyn_cast<MemRefType>(type.getType());
  if (memref && failed(chooseStrides(memref, view)))
    return makeTooLargeError();
  if (view.offset == 0 && isRowMajor(view)) {
    view.base = dense.get();
    view.owner = std::move(dense);
    return view;
  }

  int64_t elementBytes = getElementBytes(type);
  if (llvm::Error error = allocate(view, elementBytes))
    return error;
  kinrt_copy_elements(view.base + view.offset * elementBytes,
                      view.strides.data(), dense.get(),
                      computeStrides(view.sizes).data(), view.sizes.data(),
                      std::ssize(view.sizes), elementBytes);

  // Fixed strides may put two elements in one place, which is fine if they are
  // equal.
  Expected<std::shared_ptr<char>> stored = gatherElements(view, elementBytes);
  if (!stored)
    return stored.takeError();
  if (std::memcmp(stored->get(), dense.get(),
                  llvm::product_of(view.sizes) * elementBytes) != 0)
    return makeError("that layout puts different elements of the input in one "
                     "place");
  return view;
}

Expected<HostArray> kin::gather(const ArrayView &view, ValueType type) {
  SmallVector<int64_t> shape = view.sizes;
  llvm::append_range(shape, type.getVectorShape());
  if (!HostArray::countBytes(type.getScalarType(), shape))
    return makeError("no array can have the shape {0}", formatShape(shape));
  Expected<std::shared_ptr<char>> rows =
      gatherElements(view, getElementBytes(type));
  if (!rows)
    return rows.takeError();
  return unpackRows(std::move(*rows), shape, type);
}

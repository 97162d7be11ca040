//===- HostArray.cpp - Values on the host ---------------------------------===//

#include "Execution/Values/HostArray.h"

#include "Support/Errors.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Process.h"

#include <cstdlib>
#include <sys/mman.h>

using namespace mlir;
using namespace mlir::kin;

/// Arrays this large get huge pages, as NumPy's do.
static constexpr size_t kHugePageThreshold = size_t{4} << 20;

llvm::Expected<std::shared_ptr<char>> kin::allocateBuffer(size_t bytes) {
  void *block = nullptr;
  if (posix_memalign(&block, kArrayAlignment, std::max<size_t>(bytes, 1)) != 0)
    return makeError("{0} bytes cannot be allocated", bytes);
  auto *start = static_cast<char *>(block);
#ifdef MADV_HUGEPAGE
  if (bytes >= kHugePageThreshold) {
    llvm::Align page(llvm::sys::Process::getPageSizeEstimate());
    size_t skipped = llvm::offsetToAlignedAddr(start, page);
    // This is only advice, so a refusal is no error.
    madvise(start + skipped, bytes - skipped, MADV_HUGEPAGE);
  }
#endif
  return std::shared_ptr<char>(start, std::free);
}

bool kin::isHostScalar(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() > 0;
  if (type.isIndex())
    return true;
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  return type.isF16() || type.isBF16() || type.isF32() || type.isF64();
}

unsigned kin::getScalarBits(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getScalarBits(complex.getElementType());
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

size_t kin::getScalarBytes(Type type) {
  // LLVM pads an integer to its alignment, which is at most that of i128.
  size_t bytes = llvm::divideCeil(getScalarBits(type), 8);
  return bytes <= 16 ? llvm::PowerOf2Ceil(bytes) : llvm::alignTo(bytes, 16);
}

APInt kin::loadScalar(Type type, const char *from) {
  if (type.isInteger(1))
    return APInt(1, *from != 0);
  size_t bytes = getScalarBytes(type);
  APInt padded(8 * bytes, 0);
  llvm::LoadIntFromMemory(padded, reinterpret_cast<const uint8_t *>(from),
                          bytes);
  return padded.trunc(getScalarBits(type));
}

void kin::storeScalar(Type type, const APInt &bits, char *to) {
  size_t bytes = getScalarBytes(type);
  llvm::StoreIntToMemory(bits.zext(8 * bytes), reinterpret_cast<uint8_t *>(to),
                         bytes);
}

std::string kin::formatShape(ArrayRef<int64_t> shape) {
  return llvm::formatv("({0:$[, ]}{1})",
                       llvm::make_range(shape.begin(), shape.end()),
                       shape.size() == 1 ? "," : "");
}

std::optional<int64_t> HostArray::countBytes(Type scalar,
                                             ArrayRef<int64_t> shape) {
  // An empty array has strides too, and they must not overflow.
  int64_t bytes = getScalarBytes(scalar);
  for (int64_t size : shape)
    if (size < 0 || llvm::MulOverflow(bytes, std::max<int64_t>(size, 1), bytes))
      return std::nullopt;
  return llvm::is_contained(shape, 0) ? 0 : bytes;
}

size_t HostArray::getNumBytes() const { return *countBytes(scalar, shape); }

llvm::Expected<HostArray> HostArray::allocate(Type scalar,
                                              ArrayRef<int64_t> shape) {
  std::optional<int64_t> bytes = countBytes(scalar, shape);
  if (!bytes)
    return makeError("no array can have the shape {0}", formatShape(shape));
  auto data = allocateBuffer(*bytes);
  if (!data)
    return data.takeError();
  return HostArray(scalar, shape, std::move(*data));
}

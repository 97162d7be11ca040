//===- Npy.cpp - Values in NumPy's file format ----------------------------===//

#include "Execution/Values/Npy.h"

#include "Execution/Values/NpyHeader.h"
#include "Runtime/Arrays/Arrays.h"
#include "Support/Errors.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/SwapByteOrder.h"

using namespace mlir;
using namespace mlir::kin;
using llvm::Error;
using llvm::Expected;

static constexpr char kNativeOrder = llvm::sys::IsLittleEndianHost ? '<' : '>';
static constexpr char kSwappedOrder = llvm::sys::IsLittleEndianHost ? '>' : '<';

/// The kinds and sizes, such as `f8`, that can hold `scalar`. The first is the
/// one to write.
static SmallVector<std::string, 2> getDtypes(Type scalar) {
  if (scalar.isSignlessInteger(1))
    return {"b1"};
  unsigned bits = getScalarBits(scalar);
  std::string size = std::to_string(bits / 8);
  if (isa<ComplexType>(scalar))
    return bits >= 64 ? SmallVector<std::string, 2>{"c" + size}
                      : SmallVector<std::string, 2>();
  if (scalar.isBF16() || !llvm::is_contained({8U, 16U, 32U, 64U}, bits))
    return {};
  if (isa<FloatType>(scalar))
    return {"f" + size};
  if (scalar.isSignedInteger())
    return {"i" + size};
  if (scalar.isUnsignedInteger())
    return {"u" + size};
  return {"i" + size, "u" + size};
}

/// NumPy's name for a kind and size.
static std::string getDtypeName(StringRef dtype) {
  if (dtype == "b1")
    return "bool";
  if (dtype.starts_with("O"))
    return "object";
  StringRef kind = StringSwitch<StringRef>(dtype.take_front())
                       .Case("i", "int")
                       .Case("u", "uint")
                       .Case("f", "float")
                       .Case("c", "complex")
                       .Default("");
  uint8_t bytes = 0;
  if (kind.empty() || dtype.drop_front().getAsInteger(10, bytes))
    return ("'" + dtype + "'").str();
  return (kind + Twine(8 * bytes)).str();
}

Error kin::checkNpyType(Type scalar) {
  if (getDtypes(scalar).empty())
    return makeError("a .npy file cannot hold {0}", scalar);
  return Error::success();
}

static Error checkDtype(StringRef dtype, Type scalar, StringRef subject) {
  SmallVector<std::string, 2> wanted = getDtypes(scalar);
  if (llvm::is_contained(wanted, dtype))
    return Error::success();
  return makeError(
      "{0} has dtype {1}, not {2}", subject, getDtypeName(dtype),
      llvm::join(llvm::map_to_vector(wanted, getDtypeName), " or "));
}

template <typename Word>
static void swapWords(const HostArray &array) {
  auto *words = reinterpret_cast<Word *>(array.getData().get());
  for (Word &word : MutableArrayRef(words, array.getNumBytes() / sizeof(Word)))
    llvm::sys::swapByteOrder(word);
}

static void swapByteOrder(const HostArray &array) {
  Type scalar = array.getScalarType();
  size_t bytes = getScalarBytes(scalar) / (isa<ComplexType>(scalar) ? 2 : 1);
  if (bytes == 2)
    swapWords<uint16_t>(array);
  else if (bytes == 4)
    swapWords<uint32_t>(array);
  else if (bytes == 8)
    swapWords<uint64_t>(array);
}

static SmallVector<int64_t> getStrides(const NpyHeader &header) {
  if (!header.fortranOrder)
    return computeStrides(header.shape);
  auto reversed = llvm::to_vector(llvm::reverse(header.shape));
  return llvm::to_vector(llvm::reverse(computeStrides(reversed)));
}

Expected<HostArray> kin::readNpy(llvm::MemoryBufferRef file, ValueType type) {
  Type scalar = type.getScalarType();
  if (Error error = checkNpyType(scalar))
    return error;

  std::string subject = ("'" + file.getBufferIdentifier() + "'").str();
  StringRef data = file.getBuffer();
  Expected<NpyHeader> header = NpyHeader::consume(data);
  if (!header)
    return makeError("{0} {1}", subject, toString(header.takeError()));
  StringRef dtype = StringRef(header->descr).ltrim("<>|=");
  if (Error error = checkDtype(dtype, scalar, subject))
    return error;
  if (Error error = type.checkShape(header->shape, subject))
    return error;
  std::optional<int64_t> bytes = HostArray::countBytes(scalar, header->shape);
  if (!bytes || static_cast<size_t>(*bytes) > data.size())
    return makeError("{0} is truncated: its header claims the shape {1}, and "
                     "only {2} bytes follow",
                     subject, formatShape(header->shape), data.size());

  Expected<HostArray> array = HostArray::allocate(scalar, header->shape);
  if (!array)
    return array;
  char *to = array->getData().get();
  kinrt_copy_elements(to, computeStrides(header->shape).data(), data.begin(),
                      getStrides(*header).data(), header->shape.data(),
                      std::ssize(header->shape), getScalarBytes(scalar));
  if (header->descr.front() == kSwappedOrder)
    swapByteOrder(*array);
  // NumPy takes any byte but zero for true, and LLVM only one.
  if (scalar.isSignlessInteger(1))
    for (char &byte : MutableArrayRef(to, *bytes))
      byte = byte != 0;
  return array;
}

void kin::writeNpy(const HostArray &array, raw_ostream &os) {
  Type scalar = array.getScalarType();
  NpyHeader header;
  header.descr = (getScalarBytes(scalar) == 1 ? '|' : kNativeOrder) +
                 getDtypes(scalar).front();
  header.shape.assign(array.getShape().begin(), array.getShape().end());
  header.write(os);
  os.write(array.getData().get(), array.getNumBytes());
}

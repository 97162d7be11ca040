//===- Npy.cpp - Values in NumPy's file format ----------------------------===//
//
// A file starts with a magic string, two bytes of version and the length of the
// header. The header is a Python dictionary, padded with spaces.
//
//===----------------------------------------------------------------------===//

#include "Execution/Values/Npy.h"

#include "Runtime/Arrays/Arrays.h"
#include "Support/Errors.h"
#include "kin/Source/Source.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/SwapByteOrder.h"

using namespace mlir;
using namespace mlir::kin;
using llvm::Error;
using llvm::Expected;

static constexpr StringLiteral kMagic = "\x93NUMPY";
static constexpr char kNativeOrder = llvm::sys::IsLittleEndianHost ? '<' : '>';
static constexpr char kSwappedOrder = llvm::sys::IsLittleEndianHost ? '>' : '<';

namespace {
struct NpyHeader {
  /// The byte order, kind and size, such as `<f8`.
  std::string descr;
  bool fortranOrder = false;
  SmallVector<int64_t> shape;
};
} // namespace

/// Consumes `token` and the space before it.
static bool consumeToken(StringRef &text, StringRef token) {
  text = text.ltrim();
  return text.consume_front(token);
}

static std::optional<StringRef> consumeString(StringRef &text) {
  for (StringRef quote : {"'", "\""}) {
    if (!consumeToken(text, quote))
      continue;
    auto [contents, rest] = text.split(quote);
    text = rest;
    return contents;
  }
  return std::nullopt;
}

/// Consumes items that commas separate or end, and then `close`.
static bool consumeItems(StringRef &text, StringRef close,
                         function_ref<bool()> consumeItem) {
  while (!consumeToken(text, close)) {
    if (!consumeItem())
      return false;
    if (!consumeToken(text, ","))
      return consumeToken(text, close);
  }
  return true;
}

static bool consumeShape(StringRef &text, SmallVectorImpl<int64_t> &shape) {
  return consumeToken(text, "(") && consumeItems(text, ")", [&] {
           text = text.ltrim();
           int64_t size = 0;
           if (text.consumeInteger(10, size) || size < 0)
             return false;
           // Python 2 marked its long integers.
           text.consume_front("L");
           shape.push_back(size);
           return true;
         });
}

static Error parseDictionary(StringRef text, NpyHeader &header) {
  llvm::StringSet<> keys;
  bool isStructured = false;
  auto consumeEntry = [&] {
    std::optional<StringRef> key = consumeString(text);
    if (!key || !keys.insert(*key).second || !consumeToken(text, ":"))
      return false;
    if (key == "shape")
      return consumeShape(text, header.shape);
    if (key == "fortran_order") {
      header.fortranOrder = consumeToken(text, "True");
      return header.fortranOrder || consumeToken(text, "False");
    }
    if (key != "descr")
      return false;
    isStructured = consumeToken(text, "[");
    header.descr = consumeString(text).value_or("");
    return !header.descr.empty() && llvm::all_of(header.descr, llvm::isPrint);
  };
  bool parsed =
      consumeToken(text, "{") && consumeItems(text, "}", consumeEntry);
  if (isStructured)
    return makeError("holds a structured array, not numbers");
  if (!parsed || keys.size() != 3 || !text.trim().empty())
    return makeError("has a malformed header");
  if (header.shape.size() > kMaxNesting)
    return makeError("has rank {0}, which is above the limit of {1}",
                     header.shape.size(), kMaxNesting);
  return Error::success();
}

/// Reads a header of version 1, 2 or 3, and leaves the data in `file`. An
/// error's message follows the name of the file.
static Expected<NpyHeader> consumeHeader(StringRef &file) {
  if (file.starts_with("PK\3\4"))
    return makeError("is a .npz archive, not a .npy file");
  if (!file.consume_front(kMagic))
    return makeError("is not a .npy file");

  auto truncated = [] { return makeError("is truncated in its header"); };
  if (file.size() < 2)
    return truncated();
  unsigned major = file.bytes_begin()[0], minor = file.bytes_begin()[1];
  if (major < 1 || major > 3 || minor != 0)
    return makeError("has version {0}.{1} of the format, not 1.0, 2.0 or 3.0",
                     major, minor);
  file = file.drop_front(2);

  size_t lengthBytes = major == 1 ? 2 : 4;
  if (file.size() < lengthBytes)
    return truncated();
  size_t length = major == 1 ? llvm::support::endian::read16le(file.data())
                             : llvm::support::endian::read32le(file.data());
  file = file.drop_front(lengthBytes);
  if (file.size() < length)
    return truncated();

  NpyHeader header;
  if (Error error = parseDictionary(file.take_front(length), header))
    return error;
  file = file.drop_front(length);
  return header;
}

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
  Expected<NpyHeader> header = consumeHeader(data);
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
  std::string descr = (getScalarBytes(scalar) == 1 ? '|' : kNativeOrder) +
                      getDtypes(scalar).front();
  std::string text =
      "{'descr': '" + descr +
      "', 'fortran_order': False, 'shape': " + formatShape(array.getShape()) +
      ", }";
  // NumPy aligns the data, for those who map the file.
  size_t unpadded = kMagic.size() + 4 + text.size() + 1;
  text.append(llvm::offsetToAlignment(unpadded, llvm::Align(64)), ' ');
  text += '\n';

  os << kMagic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(os, text.size(),
                                         llvm::endianness::little);
  os << text;
  os.write(array.getData().get(), array.getNumBytes());
}

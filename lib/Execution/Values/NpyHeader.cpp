//===- NpyHeader.cpp - The header of a .npy file --------------------------===//
//
// A file starts with a magic string, two bytes of version and the length of the
// header. The header is a Python dictionary, padded with spaces.
//
//===----------------------------------------------------------------------===//

#include "Execution/Values/NpyHeader.h"

#include "Execution/Values/HostArray.h"
#include "Support/Errors.h"
#include "kin/Source/Source.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/EndianStream.h"

using namespace mlir;
using namespace mlir::kin;
using llvm::Error;

static constexpr StringLiteral kMagic = "\x93NUMPY";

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

llvm::Expected<NpyHeader> NpyHeader::consume(StringRef &file) {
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

void NpyHeader::write(raw_ostream &os) const {
  std::string text = "{'descr': '" + descr + "', 'fortran_order': " +
                     (fortranOrder ? "True" : "False") +
                     ", 'shape': " + formatShape(shape) + ", }";
  // NumPy aligns the data, for those who map the file.
  size_t unpadded = kMagic.size() + 4 + text.size() + 1;
  text.append(llvm::offsetToAlignment(unpadded, llvm::Align(64)), ' ');
  text += '\n';

  os << kMagic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(os, text.size(),
                                         llvm::endianness::little);
  os << text;
}

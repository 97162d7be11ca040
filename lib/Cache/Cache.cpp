//===- Cache.cpp - Compiled code, kept on disk ----------------------------===//
//
// An entry is a checksum of its key and the rest, and then each part after its
// size. It is written beside its place and renamed, so no lock is needed.
//
// A store evicts the entries that were used longest ago. So that it need not
// list the whole cache, small entries are spread over 16 shards by their key's
// first digit, and the size of one shard, times 16, estimates that of all.
// Large entries would spoil that estimate, so they have a folder of their own.
//
//===----------------------------------------------------------------------===//

#include "Cache/Cache.h"

#include "Support/Tool.h"
#include "Support/Writing.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <cmath>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::kin;
namespace fs = llvm::sys::fs;

static constexpr StringLiteral kShards = "0123456789abcdef";
/// An entry is large if fewer than this many of its size would fit.
static constexpr uint64_t kMaxLargeEntries = 256;
static constexpr uint64_t kDiskBlockBytes = 4096;

/// Reads sizes such as `1.5G`, `64 kB` and `2GiB`. Every unit is binary, and
/// the default is MiB.
static std::optional<uint64_t> parseSize(StringRef text) {
  text = text.trim();
  StringRef digits = text.take_front(text.find_first_not_of("0123456789."));
  std::string unit = text.drop_front(digits.size()).ltrim().upper();
  int shift = StringSwitch<int>(unit)
                  .Case("B", 0)
                  .Cases({"K", "KB", "KIB"}, 10)
                  .Cases({"", "M", "MB", "MIB"}, 20)
                  .Cases({"G", "GB", "GIB"}, 30)
                  .Cases({"T", "TB", "TIB"}, 40)
                  .Default(-1);
  double number = 0;
  if (shift < 0 || digits.empty() || digits.getAsDouble(number))
    return std::nullopt;
  return static_cast<uint64_t>(std::min(std::ldexp(number, shift), 0x1p60));
}

CacheOptions CacheOptions::fromEnvironment() {
  CacheOptions options;
  options.directory = getVariable("KIN_CACHE_DIR");
  if (SmallString<128> home; options.directory.empty() &&
                             llvm::sys::path::cache_directory(home) &&
                             llvm::sys::path::is_absolute(home))
    options.directory = (home + "/kin").str();
  if (std::string size = getVariable("KIN_CACHE_SIZE"); !size.empty()) {
    std::optional<uint64_t> bytes = parseSize(size);
    options.maxBytes = bytes.value_or(0);
    if (!bytes)
      options.error = "KIN_CACHE_SIZE must be a size such as 256M or 1G, or 0 "
                      "for no cache, not '" +
                      size + "'";
  }
  return options;
}

/// An entry is code that will be run, so nobody else may have written it.
static bool isPrivate(const fs::file_status &status) {
  return status.getUser() == geteuid() &&
         !(status.permissions() & (fs::group_write | fs::others_write));
}

std::optional<Cache> Cache::open(const CacheOptions &options) {
  if (!options.isEnabled())
    return std::nullopt;
  // The folder that is named may be shared, or hold other things.
  std::string folder = options.directory + "/code-" + std::to_string(geteuid());
  fs::file_status status;
  if (fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all) ||
      fs::status(folder, status, /*Follow=*/false) ||
      !fs::is_directory(status) || !isPrivate(status))
    return std::nullopt;
  return Cache(std::move(folder), options.maxBytes);
}

std::string Cache::getShard(char digit) const { return folder + "/" + digit; }

std::string Cache::getLargeFolder() const { return folder + "/large"; }

static std::string getChecksum(StringRef key, ArrayRef<StringRef> body) {
  llvm::BLAKE3 hasher;
  hasher.update(key);
  for (StringRef piece : body)
    hasher.update(piece);
  return llvm::toStringRef(hasher.final()).str();
}

/// Reads a file and marks it as used, or returns null.
static std::unique_ptr<llvm::MemoryBuffer> readEntry(const std::string &path,
                                                     uint64_t maxBytes) {
  // Opening a pipe would otherwise wait.
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0)
    return nullptr;
  llvm::scope_exit closeFile([&] { close(file); });
  fs::file_status status;
  if (fs::status(file, status) || !fs::is_regular_file(status) ||
      !isPrivate(status) || status.getSize() > maxBytes)
    return nullptr;
  futimens(file, nullptr);
  // A mapping would fault if the file were cut short meanwhile.
  auto contents = llvm::MemoryBuffer::getOpenFile(
      file, path, status.getSize(), /*RequiresNullTerminator=*/true,
      /*IsVolatile=*/true);
  return contents ? std::move(*contents) : nullptr;
}

std::optional<std::vector<std::string>> Cache::load(StringRef key) const {
  std::unique_ptr<llvm::MemoryBuffer> entry =
      readEntry(getShard(key.front()) + "/" + key.str(), maxBytes);
  if (!entry)
    entry = readEntry(getLargeFolder() + "/" + key.str(), maxBytes);
  if (!entry)
    return std::nullopt;
  StringRef body = entry->getBuffer().substr(LLVM_BLAKE3_OUT_LEN);
  if (!entry->getBuffer().starts_with(getChecksum(key, body)))
    return std::nullopt;
  std::vector<std::string> parts;
  do {
    if (body.size() < sizeof(uint64_t))
      return std::nullopt;
    uint64_t size = llvm::support::endian::read64le(body.data());
    body = body.drop_front(sizeof size);
    if (body.size() < size)
      return std::nullopt;
    parts.emplace_back(body.take_front(size));
    body = body.drop_front(size);
  } while (!body.empty());
  return parts;
}

/// Removes the files that were used longest ago, until the large ones fit with
/// every shard as full as this one. That takes care of what a killed writer
/// left, too.
void Cache::trim(char digit) const {
  std::vector<std::tuple<llvm::sys::TimePoint<>, uint64_t, std::string>> files;
  auto list = [&](StringRef place, uint64_t weight) {
    std::error_code code;
    for (fs::directory_iterator file(place, code, /*follow_symlinks=*/false),
         end;
         !code && file != end; file.increment(code))
      if (auto status = file->status())
        files.emplace_back(
            status->getLastModificationTime(),
            weight * llvm::alignTo(status->getSize(), kDiskBlockBytes),
            file->path());
  };
  list(getShard(digit), kShards.size());
  list(getLargeFolder(), 1);
  llvm::sort(files, std::greater<>());
  uint64_t total = 0;
  for (const auto &[time, size, path] : files)
    if ((total += size) > maxBytes)
      std::ignore = fs::remove(path);
}

static std::error_code writeEntry(int file, StringRef key,
                                  ArrayRef<StringRef> parts) {
  SmallVector<std::array<char, sizeof(uint64_t)>> sizes(parts.size());
  SmallVector<StringRef> pieces;
  for (auto [size, part] : llvm::zip_equal(sizes, parts)) {
    llvm::support::endian::write64le(size.data(), part.size());
    llvm::append_values(pieces, StringRef(size.data(), size.size()), part);
  }
  std::string checksum = getChecksum(key, pieces);
  pieces.insert(pieces.begin(), checksum);
  return writeAndClose(file, pieces);
}

bool Cache::store(StringRef key, ArrayRef<StringRef> parts) const {
  uint64_t bytes = LLVM_BLAKE3_OUT_LEN;
  for (StringRef part : parts)
    bytes += sizeof(uint64_t) + part.size();
  bytes = llvm::alignTo(bytes, kDiskBlockBytes);
  if (bytes > maxBytes)
    return false;
  bool isLarge = bytes > maxBytes / kMaxLargeEntries;
  std::string place = isLarge ? getLargeFolder() : getShard(key.front());
  // If the folder cannot be made, neither can the file.
  std::ignore =
      fs::create_directory(place, /*IgnoreExisting=*/true, fs::owner_all);
  std::string temporary = place + "/new-XXXXXX";
  int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0)
    return true;
  if (writeEntry(file, key, parts) || fs::rename(temporary, place + "/" + key))
    std::ignore = fs::remove(temporary);
  for (char digit : isLarge ? StringRef(kShards) : key.take_front())
    trim(digit);
  return true;
}

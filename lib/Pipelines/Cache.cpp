//===- Cache.cpp - Compiled code, kept on disk ----------------------------===//
//
// An entry is a checksum of its key and the rest, and then each part after its
// size. It is written beside its place and renamed, so no lock is needed.
//
//===----------------------------------------------------------------------===//

#include "Pipelines/Cache.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::kin;
namespace fs = llvm::sys::fs;

/// Each first digit of a key has a folder and a share of the bound, so that a
/// store looks at few files.
static constexpr uint64_t kNumShards = 16;
static constexpr uint64_t kDiskBlockBytes = 4096;

CacheOptions CacheOptions::fromEnvironment() {
  auto get = [](StringRef name) {
    return llvm::sys::Process::GetEnv(name).value_or("");
  };
  CacheOptions options;
  options.directory = get("KIN_CACHE_DIR");
  if (SmallString<128> home; options.directory.empty() &&
                             llvm::sys::path::cache_directory(home) &&
                             llvm::sys::path::is_absolute(home))
    options.directory = (home + "/kin").str();
  if (std::string size = get("KIN_CACHE_SIZE"); !size.empty()) {
    uint32_t mebibytes = 0;
    options.maxBytes =
        llvm::to_integer(size, mebibytes, 10) ? uint64_t{mebibytes} << 20 : 0;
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

std::string Cache::getShard(StringRef key) const {
  return folder + "/" + key.front();
}

static std::string getChecksum(StringRef key, StringRef body) {
  llvm::BLAKE3 hasher;
  hasher.update(key);
  hasher.update(body);
  return llvm::toStringRef(hasher.final()).str();
}

/// Reads a file and marks it as used, or returns null.
static std::unique_ptr<llvm::MemoryBuffer> use(const std::string &path,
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
      use(getShard(key) + "/" + key.str(), maxBytes);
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

/// Removes the files that were used longest ago, until the rest fit. That takes
/// care of what a killed writer left, too.
static void trim(StringRef shard, uint64_t maxBytes) {
  std::vector<std::tuple<llvm::sys::TimePoint<>, uint64_t, std::string>> files;
  std::error_code code;
  for (fs::directory_iterator file(shard, code, /*follow_symlinks=*/false), end;
       !code && file != end; file.increment(code))
    if (auto status = file->status())
      files.emplace_back(status->getLastModificationTime(), status->getSize(),
                         file->path());
  llvm::sort(files, std::greater<>());
  uint64_t total = 0;
  for (const auto &[time, size, path] : files)
    if ((total += llvm::alignTo(size, kDiskBlockBytes)) > maxBytes)
      std::ignore = fs::remove(path);
}

void Cache::store(StringRef key, ArrayRef<StringRef> parts) const {
  std::string body;
  llvm::raw_string_ostream bodyStream(body);
  for (StringRef part : parts) {
    llvm::support::endian::write<uint64_t>(bodyStream, part.size(),
                                           llvm::endianness::little);
    bodyStream << part;
  }
  uint64_t share = maxBytes / kNumShards;
  if (llvm::alignTo(LLVM_BLAKE3_OUT_LEN + body.size(), kDiskBlockBytes) > share)
    return;

  std::string shard = getShard(key), temporary = shard + "/new-XXXXXX";
  if (fs::create_directory(shard, /*IgnoreExisting=*/true, fs::owner_all))
    return;
  int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0)
    return;
  llvm::raw_fd_ostream os(file, /*shouldClose=*/true);
  os << getChecksum(key, body) << body;
  os.close();
  if (os.has_error() || fs::rename(temporary, shard + "/" + key))
    std::ignore = fs::remove(temporary);
  os.clear_error();
  trim(shard, share);
}

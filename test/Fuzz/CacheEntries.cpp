//===- CacheEntries.cpp - The target that reads the cache -----------------===//

#include "Mutations.h"
#include "Target.h"

#include "Cache/Cache.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::kin;
using fuzz::require;
namespace fs = llvm::sys::fs;

static constexpr StringLiteral kKey = "c0ffee";

namespace {
/// An input is an entry without its checksum, which no fuzzer would guess.
class CacheTarget : public fuzz::Target {
public:
  CacheTarget();
  ~CacheTarget() override { std::ignore = fs::remove_directories(folder); }

  bool run(StringRef input) override;
  std::string mutate(StringRef input, uint32_t seed) const override {
    return fuzz::mutateBytes(input, seed);
  }
  std::vector<std::string> getSeeds() override;

private:
  /// Returns the entry that the cache writes for `parts`, less its checksum.
  std::string store(ArrayRef<StringRef> parts) const;
  std::optional<std::vector<std::string>> load(const Twine &entry) const;

  SmallString<128> folder;
  std::string path;
  std::optional<Cache> cache;
};
} // namespace

CacheTarget::CacheTarget() {
  require(!fs::createUniqueDirectory("kin-fuzz", folder), "TMPDIR is writable");
  CacheOptions options;
  options.directory = folder.str();
  cache = Cache::open(options);
  require(cache.has_value(), "a new folder can hold a cache");
  cache->store(kKey, {"part"});
  std::error_code code;
  for (fs::recursive_directory_iterator file(folder, code), end; file != end;
       file.increment(code))
    if (fs::is_regular_file(file->path()))
      path = file->path();
}

std::string CacheTarget::store(ArrayRef<StringRef> parts) const {
  cache->store(kKey, parts);
  auto entry = llvm::MemoryBuffer::getFile(path);
  require(static_cast<bool>(entry), "an entry is stored");
  return (*entry)->getBuffer().drop_front(LLVM_BLAKE3_OUT_LEN).str();
}

std::optional<std::vector<std::string>>
CacheTarget::load(const Twine &entry) const {
  std::error_code code;
  llvm::raw_fd_ostream(path, code) << entry;
  require(!code, "the entry can be replaced");
  return cache->load(kKey);
}

bool CacheTarget::run(StringRef input) {
  auto digest =
      llvm::BLAKE3::hash(llvm::arrayRefFromStringRef((kKey + input).str()));
  StringRef checksum = llvm::toStringRef(digest);
  require(!load(input) && !load(checksum + input + "."),
          "a damaged entry is a miss");
  auto parts = load(checksum + input);
  if (!parts)
    return false;
  require(!parts->empty() &&
              store(llvm::to_vector_of<StringRef>(*parts)) == input,
          "a hit is what a store could have written");
  return true;
}

std::vector<std::string> CacheTarget::getSeeds() {
  return {store({""}), store({"the machine code", "a_function", "another"})};
}

std::unique_ptr<fuzz::Target> fuzz::createCacheTarget() {
  return std::make_unique<CacheTarget>();
}

//===- Cache.h - Compiled code, kept on disk --------------------*- C++ -*-===//

#ifndef KIN_CACHE_CACHE_H
#define KIN_CACHE_CACHE_H

#include "kin/Pipelines/CacheOptions.h"
#include "mlir/Support/LLVM.h"

#include <optional>
#include <vector>

namespace mlir::kin {

/// Maps a key to some strings, for any number of processes at once. Nothing
/// here reports a failure: what cannot be stored or trusted is a miss.
class Cache {
public:
  /// Returns nothing if it is off, or has no folder that is the user's alone.
  static std::optional<Cache> open(const CacheOptions &options);

  /// A key is a digest in hexadecimal, and an entry has at least one part.
  std::optional<std::vector<std::string>> load(StringRef key) const;
  /// Returns false if the entry is larger than the whole cache.
  bool store(StringRef key, ArrayRef<StringRef> parts) const;

private:
  Cache(std::string folder, uint64_t maxBytes)
      : folder(std::move(folder)), maxBytes(maxBytes) {}

  std::string getShard(char digit) const;
  std::string getLargeFolder() const;
  void trim(char digit) const;

  std::string folder;
  uint64_t maxBytes;
};

} // namespace mlir::kin

#endif // KIN_CACHE_CACHE_H

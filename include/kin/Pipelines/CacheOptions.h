//===- CacheOptions.h - Where compiled code is kept -------------*- C++ -*-===//

#ifndef KIN_PIPELINES_CACHEOPTIONS_H
#define KIN_PIPELINES_CACHEOPTIONS_H

#include <cstdint>
#include <string>

namespace mlir::kin {

struct CacheOptions {
  /// The folder is `KIN_CACHE_DIR`, or else `kin` in the user's cache folder.
  /// `KIN_CACHE_SIZE` is the bound, in MiB unless it has a unit, as in `1G`.
  static CacheOptions fromEnvironment();

  bool isEnabled() const { return !directory.empty() && maxBytes > 0; }

  std::string directory;
  uint64_t maxBytes = uint64_t{256} << 20;
  /// If not empty, what is wrong with the environment's settings. A compilation
  /// fails with this error.
  std::string error = {};
};

} // namespace mlir::kin

#endif // KIN_PIPELINES_CACHEOPTIONS_H

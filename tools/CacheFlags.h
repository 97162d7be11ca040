//===- CacheFlags.h - The cache that a command line asks for ----*- C++ -*-===//

#ifndef KIN_TOOLS_CACHEFLAGS_H
#define KIN_TOOLS_CACHEFLAGS_H

#include "kin/Pipelines/CacheOptions.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::kin {

/// The user's cache, or none if an option that is not the tool's `own` was
/// given: LLVM's can change the code, and MLIR's ask to see the passes run.
inline CacheOptions chooseCache(const llvm::cl::OptionCategory &own) {
  for (const auto &[name, option] : llvm::cl::getRegisteredOptions())
    if (option->getNumOccurrences() > 0 &&
        !llvm::is_contained(option->Categories, &own) &&
        !name.starts_with("mlir-timing") && name != "mlir-output-format")
      return {};
  return CacheOptions::fromEnvironment();
}

} // namespace mlir::kin

#endif // KIN_TOOLS_CACHEFLAGS_H

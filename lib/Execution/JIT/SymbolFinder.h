//===- SymbolFinder.h - What compiled code may link with --------*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_SYMBOLFINDER_H
#define KIN_EXECUTION_JIT_SYMBOLFINDER_H

#include "Execution/Compile/HostLinks.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::kin {

/// Finds symbols in linked objects, Kin's runtime, the user's libraries, SLEEF
/// and the system's libraries, in that order. The rest of the process is not
/// searched, so what a program links with does not depend on the tool that runs
/// it.
class SymbolFinder {
public:
  /// Loads a shared library of the user's.
  llvm::Error addLibrary(StringRef path);

  /// Links and loads the objects of `links`, which have the table `table`. As a
  /// shared library they get their constructors and thread-local storage.
  llvm::Error addObjects(const HostLinks &links, StringRef table);

  /// Returns null if nothing defines `name`. The address is valid while this
  /// object lives.
  llvm::Expected<void *> find(StringRef name);

private:
  using Library = std::shared_ptr<void>;
  static llvm::Expected<Library> open(const std::string &path);

  std::vector<Library> libraries;
  Library objects;
  llvm::StringMap<void *> linked;
  /// Loaded on first use.
  Library sleef;
  std::vector<Library> system;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_SYMBOLFINDER_H

//===- Symbols.h - What compiled code may link with -------------*- C++ -*-===//

#ifndef KIN_EXECUTION_SYMBOLS_H
#define KIN_EXECUTION_SYMBOLS_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::kin {

/// Finds symbols in Kin's runtime, the user's libraries, SLEEF and the system's
/// libraries, in that order. The rest of the process is not searched, so what a
/// program links with does not depend on the tool that runs it.
class SymbolFinder {
public:
  /// Loads a shared library of the user's.
  llvm::Error addLibrary(StringRef path);

  /// Returns null if nothing defines `name`. The address is valid while this
  /// object lives.
  llvm::Expected<void *> find(StringRef name);

private:
  using Library = std::shared_ptr<void>;
  static llvm::Expected<Library> open(const std::string &path);

  std::vector<Library> libraries;
  /// Loaded on first use.
  Library sleef;
  std::vector<Library> system;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_SYMBOLS_H

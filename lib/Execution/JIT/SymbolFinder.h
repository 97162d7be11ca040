//===- SymbolFinder.h - What compiled code may link with --------*- C++ -*-===//

#ifndef KIN_EXECUTION_JIT_SYMBOLFINDER_H
#define KIN_EXECUTION_JIT_SYMBOLFINDER_H

#include "Execution/Compile/HostLinks.h"
#include "Support/SharedObject.h"

#include <string>
#include <vector>

namespace mlir::kin {

/// Finds symbols in linked objects, Kin's runtime, the user's shared objects,
/// SLEEF and the C library, in that order. The rest of the process is not
/// searched, so what a program links with does not depend on the tool that runs
/// it.
class SymbolFinder {
public:
  /// Loads a shared object of the user's.
  llvm::Error addSharedObject(StringRef path);

  /// Links and loads the objects of `links`, which have the table `table`. As a
  /// shared object they get their constructors and thread-local storage.
  llvm::Error addObjects(const HostLinks &links, StringRef table);

  /// Returns null if nothing defines `name`. The address is valid while this
  /// object lives.
  llvm::Expected<void *> find(StringRef name);

private:
  std::vector<SharedObject> given;
  SharedObject objects;
  llvm::StringMap<void *> linked;
  /// These are loaded on first use.
  std::optional<SharedObject> sleef;
  std::vector<SharedObject> system;
};

} // namespace mlir::kin

#endif // KIN_EXECUTION_JIT_SYMBOLFINDER_H

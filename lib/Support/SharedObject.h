//===- SharedObject.h - A shared object, loaded at run time -----*- C++ -*-===//

#ifndef KIN_SUPPORT_SHAREDOBJECT_H
#define KIN_SUPPORT_SHAREDOBJECT_H

#include "Support/Errors.h"

#include <dlfcn.h>

namespace mlir::kin {

/// Unlike `llvm::sys::DynamicLibrary`, it keeps its symbols from the rest of
/// the process, and binds them all at once. Copies share the loaded object.
class SharedObject {
public:
  /// The last copy unloads it, unless `flags` has `RTLD_NODELETE`. An error is
  /// the loader's own message.
  static llvm::Expected<SharedObject> open(const std::string &path,
                                           int flags = 0) {
    SharedObject object;
    if (void *handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | flags)) {
      object.handle.reset(handle, dlclose);
      return object;
    }
    return makeError("{0}", dlerror());
  }

  /// The address of the symbol `name`, or null.
  void *find(const Twine &name) const {
    return dlsym(handle.get(), name.str().c_str());
  }

  /// Calls a C function that returns a status, and whose parameters have the
  /// very types of `arguments`. Returns `kMissing` if there is no such symbol.
  template <typename... Arguments>
  int call(const Twine &name, Arguments... arguments) const {
    auto *function = reinterpret_cast<int (*)(Arguments...)>(find(name));
    return function ? function(arguments...) : kMissing;
  }
  static constexpr int kMissing = -1;

private:
  std::shared_ptr<void> handle;
};

} // namespace mlir::kin

#endif // KIN_SUPPORT_SHAREDOBJECT_H

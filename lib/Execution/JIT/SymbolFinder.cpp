//===- SymbolFinder.cpp - What compiled code may link with ----------------===//

#include "Execution/JIT/SymbolFinder.h"

#include "Runtime/Arrays/Arrays.h"
#include "Runtime/Core/BFloat16.h"
#include "Runtime/Core/Stack.h"
#include "Runtime/Devices/Device.h"
#include "Support/Errors.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

using namespace mlir;
using namespace mlir::kin;

/// The functions that are linked into this library.
static void *findBuiltin(StringRef name) {
  auto address = [](auto *function) {
    return reinterpret_cast<void *>(function);
  };
#define KIN_RUNTIME_FUNCTION(function) Case(#function, address(function))
  // clang-format off
  return StringSwitch<void *>(name)
      .KIN_RUNTIME_FUNCTION(kin_alloc)
      .KIN_RUNTIME_FUNCTION(kin_array_read)
      .KIN_RUNTIME_FUNCTION(kin_call)
      .KIN_RUNTIME_FUNCTION(kin_claim)
      .KIN_RUNTIME_FUNCTION(kin_device_alloc)
      .KIN_RUNTIME_FUNCTION(kin_device_copy)
      .KIN_RUNTIME_FUNCTION(kin_device_free)
      .KIN_RUNTIME_FUNCTION(kin_device_launch)
      .KIN_RUNTIME_FUNCTION(kin_device_record)
      .KIN_RUNTIME_FUNCTION(kin_fail)
      .KIN_RUNTIME_FUNCTION(kin_free)
      .KIN_RUNTIME_FUNCTION(kin_get_num_threads)
      .KIN_RUNTIME_FUNCTION(kin_map_begin)
      .KIN_RUNTIME_FUNCTION(kin_map_chunk)
      .KIN_RUNTIME_FUNCTION(kin_map_end)
      .KIN_RUNTIME_FUNCTION(kin_parallel_for)
      .KIN_RUNTIME_FUNCTION(kin_set_num_threads)
      .KIN_RUNTIME_FUNCTION(kin_stack_left)
      .KIN_RUNTIME_FUNCTION(kin_stack_limit)
      .KIN_RUNTIME_FUNCTION(kin_status)
      .Case("__truncdfbf2", address(kin_truncdfbf2))
      .Case("__truncsfbf2", address(kin_truncsfbf2))
      .Default(nullptr);
  // clang-format on
#undef KIN_RUNTIME_FUNCTION
}

llvm::Expected<SymbolFinder::Library>
SymbolFinder::open(const std::string &path) {
  void *handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return makeError("cannot load a shared library: {0}", dlerror());
  return Library(handle, dlclose);
}

llvm::Error SymbolFinder::addLibrary(StringRef path) {
  // Given a bare name, the loader would search everywhere but here.
  bool isHere = !path.contains('/') && llvm::sys::fs::exists(path);
  if (path.empty())
    return makeError("the path of a shared library is empty");
  llvm::Expected<Library> library = open((isHere ? "./" : "") + path.str());
  if (!library)
    return library.takeError();
  libraries.push_back(std::move(*library));
  return llvm::Error::success();
}

llvm::Error SymbolFinder::addObjects(const HostLinks &links, StringRef table) {
  SystemLinker linker;
  links.addTo(linker);
  std::string contents, path;
  TemporaryFiles files;
  Library library;
  if (llvm::Error error = linker.linkShared(table.str()).moveInto(contents))
    return error;
  if (llvm::Error error = files.add(contents, "so").moveInto(path))
    return error;
  if (llvm::Error error = open(path).moveInto(library))
    return error;
  auto *addresses =
      static_cast<void **>(dlsym(library.get(), table.str().c_str()));
  for (auto [index, name] : llvm::enumerate(links.getFunctions()))
    linked[name] = addresses[index];
  objects = std::move(library);
  return llvm::Error::success();
}

llvm::Expected<void *> SymbolFinder::find(StringRef name) {
  if (void *address = linked.lookup(name))
    return address;
  if (void *address = findBuiltin(name))
    return address;
  std::string terminated = name.str();
  for (const Library &library : libraries)
    if (void *address = dlsym(library.get(), terminated.c_str()))
      return address;

  if (name.starts_with("Sleef_")) {
    if (!sleef)
      if (llvm::Error error = open(KIN_SLEEF_LIBRARY).moveInto(sleef))
        return error;
    return dlsym(sleef.get(), terminated.c_str());
  }

  // libgcc has the helpers that LLVM calls for f16, i128 and integer powers.
  if (system.empty())
    for (const char *path : {LIBM_SO, LIBC_SO, LIBGCC_S_SO})
      if (llvm::Error error = open(path).moveInto(system.emplace_back()))
        return error;
  for (const Library &library : system) {
    if (void *address = dlsym(library.get(), terminated.c_str())) {
      // The process may have replaced it, as a sanitizer replaces `free`.
      void *replacement = dlsym(RTLD_DEFAULT, terminated.c_str());
      return replacement ? replacement : address;
    }
  }
  return nullptr;
}

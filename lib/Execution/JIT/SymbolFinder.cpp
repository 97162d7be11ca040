//===- SymbolFinder.cpp - What compiled code may link with ----------------===//

#include "Execution/JIT/SymbolFinder.h"

#include "Runtime/Arrays/Arrays.h"
#include "Runtime/Core/BFloat16.h"
#include "Runtime/Core/Stack.h"
#include "Runtime/Devices/Device.h"
#include "Support/Tool.h"
#include "llvm/Support/FileSystem.h"

#include <gnu/lib-names.h>

using namespace mlir;
using namespace mlir::kin;

/// The functions that are linked into the compiler.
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

static llvm::Expected<SharedObject> load(const std::string &path) {
  llvm::Expected<SharedObject> object = SharedObject::open(path);
  if (!object)
    return makeError("cannot load a shared library: {0}",
                     toString(object.takeError()));
  return object;
}

llvm::Error SymbolFinder::addSharedObject(StringRef path) {
  // Given a bare name, the loader would search everywhere but here.
  bool isHere = !path.contains('/') && llvm::sys::fs::exists(path);
  if (path.empty())
    return makeError("the path of a shared library is empty");
  return load((isHere ? "./" : "") + path.str()).moveInto(given.emplace_back());
}

llvm::Error SymbolFinder::addObjects(const HostLinks &links, StringRef table) {
  SystemLinker linker;
  links.addTo(linker);
  std::string contents, path;
  TemporaryFolder folder;
  if (llvm::Error error = linker.linkShared(table.str()).moveInto(contents))
    return error;
  if (llvm::Error error = folder.add("linked.so", contents).moveInto(path))
    return error;
  if (llvm::Error error = load(path).moveInto(objects))
    return error;
  auto *addresses = static_cast<void **>(objects.find(table));
  for (auto [index, name] : llvm::enumerate(links.getFunctions()))
    linked[name] = addresses[index];
  return llvm::Error::success();
}

llvm::Expected<void *> SymbolFinder::find(StringRef name) {
  if (void *address = linked.lookup(name))
    return address;
  if (void *address = findBuiltin(name))
    return address;
  for (const SharedObject &object : given)
    if (void *address = object.find(name))
      return address;

  if (name.starts_with("Sleef_")) {
    if (!sleef)
      if (llvm::Error error = load(KIN_SLEEF_PATH).moveInto(sleef))
        return error;
    return sleef->find(name);
  }

  // libgcc has the helpers that LLVM calls for f16, i128 and integer powers.
  if (system.empty())
    for (const char *path : {LIBM_SO, LIBC_SO, LIBGCC_S_SO})
      if (llvm::Error error = load(path).moveInto(system.emplace_back()))
        return error;
  for (const SharedObject &object : system) {
    if (void *address = object.find(name)) {
      // The process may have replaced it, as a sanitizer replaces `free`.
      void *replacement = dlsym(RTLD_DEFAULT, name.str().c_str());
      return replacement ? replacement : address;
    }
  }
  return nullptr;
}

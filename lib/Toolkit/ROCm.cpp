//===- ROCm.cpp - Finds ROCm's bitcode and a linker -----------------------===//

#include "Toolkit/Toolkit.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::kin;

/// The folders in `parent` whose names start with `prefix`, the latest first.
static SmallVector<std::string> listVersions(const std::string &parent,
                                             StringRef prefix = "") {
  SmallVector<std::string> folders;
  std::error_code code;
  for (llvm::sys::fs::directory_iterator entry(parent, code), end;
       !code && entry != end; entry.increment(code))
    if (llvm::sys::path::filename(entry->path()).starts_with(prefix))
      folders.push_back(entry->path());
  llvm::sort(folders,
             [](StringRef a, StringRef b) { return a.compare_numeric(b) > 0; });
  return folders;
}

/// The folders that may hold the device libraries and `llvm/bin`.
static SmallVector<std::string> getHomes() {
  if (std::string only = getVariable("KIN_ROCM_HOME"); !only.empty())
    return {only};
  SmallVector<std::string> homes = {"/opt/rocm", "/usr/lib/" KIN_MULTIARCH};
  if (std::string chosen = getVariable("ROCM_PATH"); !chosen.empty())
    homes.insert(homes.begin(), chosen);
  llvm::append_range(homes, listVersions("/usr/lib", "llvm-"));
  if (!getBundleFolder().empty())
    homes.emplace_back(getBundleFolder());
  return homes;
}

FoundFile rocm::findBitcode(StringRef name) {
  SmallVector<std::string> homes = getHomes();
  for (const std::string &home : homes) {
    // From Debian 13 on, they are among the resources of some clang.
    SmallVector<std::string> folders = listVersions(home + "/lib/clang");
    folders.insert(folders.begin(), home);
    for (const std::string &folder : folders)
      if (std::string file = folder + "/amdgcn/bitcode/" + name.str();
          llvm::sys::fs::exists(file))
        return file;
  }
  return llvm::createStringError(
      "cannot find ROCm's device library amdgcn/bitcode/" + name + " in " +
      llvm::join(homes, ", ") +
      "; install rocm-device-libs, or set KIN_ROCM_HOME to ROCm's folder");
}

FoundFile rocm::findLinker() {
  // The one from this LLVM is sure to know the objects that it writes.
  SmallVector<std::string> folders = {KIN_LLVM_TOOLS};
  for (const std::string &home : getHomes())
    folders.push_back(home + "/llvm/bin");
  if (auto path = findTool("ld.lld", llvm::to_vector_of<StringRef>(folders)))
    return *path;
  return llvm::createStringError("cannot find ld.lld in " +
                                 llvm::join(folders, ", ") +
                                 " or on PATH; install lld");
}

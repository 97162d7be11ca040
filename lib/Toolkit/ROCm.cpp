//===- ROCm.cpp - Finds ROCm's bitcode and a linker -----------------------===//

#include "Toolkit/Toolkit.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::kin;

/// The folders that may hold `amdgcn/bitcode` and `llvm/bin`.
static SmallVector<std::string> getHomes() {
  if (std::string only = getVariable("KIN_ROCM_HOME"); !only.empty())
    return {only};
  SmallVector<std::string> homes = {"/opt/rocm", "/usr/lib/" KIN_MULTIARCH};
  if (std::string chosen = getVariable("ROCM_PATH"); !chosen.empty())
    homes.insert(homes.begin(), chosen);
  return homes;
}

FoundFile rocm::findBitcode(StringRef name) {
  SmallVector<std::string> homes = getHomes();
  for (const std::string &home : homes)
    if (std::string file = home + "/amdgcn/bitcode/" + name.str();
        llvm::sys::fs::exists(file))
      return file;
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

//===- CUDA.cpp - Finds the parts of the CUDA toolkit ---------------------===//

#include "Toolkit/CUDA.h"

#include "Support/Tool.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::kin;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static std::string getVariable(StringRef name) {
  return llvm::sys::Process::GetEnv(name).value_or("");
}

/// Where NVIDIA's wheels are in a Python environment; empty if it has none.
static std::string findWheels(const std::string &prefix) {
  if (prefix.empty())
    return "";
  std::error_code code;
  for (fs::directory_iterator entry(prefix + "/lib", code), end;
       !code && entry != end; entry.increment(code)) {
    std::string home = entry->path() + "/site-packages/nvidia/cu13";
    if (fs::is_directory(home))
      return home;
  }
  return "";
}

/// The toolkit that the `ptxas` on `PATH` is in; empty if there is none.
static std::string findHomeOfPtxas() {
  std::optional<std::string> ptxas = findTool("ptxas");
  SmallString<128> real;
  if (!ptxas || fs::real_path(*ptxas, real))
    return "";
  return path::parent_path(path::parent_path(real)).str();
}

static SmallVector<std::string> getHomes() {
  if (std::string only = getVariable("KIN_CUDA_HOME"); !only.empty())
    return {only};
  SmallVector<std::string> homes;
  for (const std::string &home :
       {getVariable("CUDA_HOME"), getVariable("CUDA_PATH"), findHomeOfPtxas(),
        std::string("/usr/local/cuda"), std::string("/usr/lib/cuda"),
        findWheels(getVariable("VIRTUAL_ENV")), findWheels(KIN_BUILD_PYTHON)})
    if (!home.empty() && !llvm::is_contained(homes, home))
      homes.push_back(home);
  return homes;
}

static llvm::Expected<std::string> find(StringRef name,
                                        ArrayRef<StringRef> folders) {
  SmallVector<std::string> homes = getHomes();
  for (const std::string &home : homes)
    for (StringRef folder : folders)
      if (std::string file = (home + "/" + folder + "/" + name).str();
          fs::exists(file))
        return file;
  return llvm::createStringError(
      "cannot find " + name + " of the CUDA toolkit in " +
      llvm::join(homes, ", ") +
      "; install CUDA 13, or the Python packages nvidia-cuda-nvcc and "
      "nvidia-nvjitlink, or set KIN_CUDA_HOME to the toolkit's folder");
}

llvm::Expected<std::string> nvvm::findLibdevice() {
  return find("libdevice.10.bc", {"nvvm/libdevice"});
}

llvm::Expected<std::string> nvvm::findPtxas() { return find("ptxas", {"bin"}); }

llvm::Expected<std::string> nvvm::findJitLink() {
  return findSharedLibrary("libnvJitLink.so.13");
}

llvm::Expected<std::string> nvvm::findLibNVVM() {
  return findSharedLibrary("libnvvm.so.4");
}

llvm::Expected<std::string> nvvm::findSharedLibrary(StringRef name) {
  return find(name, {"lib64", "lib", "nvvm/lib64"});
}

//===- CUDA.cpp - Finds the parts of the CUDA toolkit ---------------------===//

#include "Toolkit/Toolkit.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <mutex>
#include <set>

using namespace mlir;
using namespace mlir::kin;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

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

static std::mutex addedMutex;
static SmallVector<std::string> addedHomes;

void cuda::addHome(StringRef folder) {
  std::scoped_lock lock(addedMutex);
  addedHomes.push_back(folder.str());
}

static SmallVector<std::string> getHomes() {
  if (std::string only = getVariable("KIN_CUDA_HOME"); !only.empty())
    return {only};
  SetVector<std::string, SmallVector<std::string>, std::set<std::string>> homes;
  homes.insert_range(ArrayRef<std::string>{
      getVariable("CUDA_HOME"), getVariable("CUDA_PATH"), findHomeOfPtxas(),
      "/usr/local/cuda", "/usr/lib/cuda"});
  std::scoped_lock lock(addedMutex);
  homes.insert_range(addedHomes);
  homes.insert(findWheels(getVariable("VIRTUAL_ENV")));
  // A wheel has NVIDIA's beside it, and knows nothing of where it was built.
  StringRef packages = path::parent_path(path::parent_path(getBundleFolder()));
  homes.insert(packages.empty() ? findWheels(KIN_BUILD_PYTHON)
                                : (packages + "/nvidia/cu13").str());
  homes.remove("");
  return homes.takeVector();
}

static FoundFile find(StringRef name, ArrayRef<StringRef> folders) {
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

FoundFile cuda::findLibdevice() {
  return find("libdevice.10.bc", {"nvvm/libdevice"});
}

FoundFile cuda::findPtxas() { return find("ptxas", {"bin"}); }

FoundFile cuda::findJitLink() { return findSharedObject("libnvJitLink.so.13"); }

FoundFile cuda::findLibNVVM() { return findSharedObject("libnvvm.so.4"); }

FoundFile cuda::findSharedObject(StringRef name) {
  return find(name, {"lib64", "lib", "nvvm/lib64"});
}

llvm::Expected<SharedObject> cuda::load(FoundFile path) {
  if (!path)
    return path.takeError();
  llvm::Expected<SharedObject> api = SharedObject::open(*path, RTLD_NODELETE);
  if (!api)
    return makeError("cannot load '{0}': {1}", *path,
                     toString(api.takeError()));
  return api;
}

unsigned cuda::getVersion(const SharedObject &api, StringRef function) {
  unsigned major = 0, minor = 0;
  api.call(function, &major, &minor);
  return 1000 * major + 10 * minor;
}

llvm::Expected<unsigned> cuda::getJitLinkVersion() {
  llvm::Expected<SharedObject> api = load(findJitLink());
  if (!api)
    return api.takeError();
  return getVersion(*api, "nvJitLinkVersion");
}

std::string cuda::formatVersion(unsigned version) {
  return llvm::formatv("{0}.{1}", version / 1000, version % 1000 / 10);
}

unsigned cuda::parseComputeCapability(StringRef chip) {
  unsigned number = 0;
  return chip.consume_front("sm_") && !chip.consumeInteger(10, number) ? number
                                                                       : 0;
}

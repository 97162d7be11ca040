//===- MathDx.cpp - NVIDIA's libmathdx, loaded at run time ----------------===//
//
// Kin builds without libmathdx, so the numbers of its C interface are repeated
// here from libcommondx.h and libcufftdx.h.
//
//===----------------------------------------------------------------------===//

#include "Library/FFT/MathDx.h"

#include "Toolkit/CUDA.h"
#include "Dispatch/Report.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::fft;

namespace {
using Handle = long long;

enum class Operator : int {
  Size = 0,
  Direction = 1,
  Type = 2,
  Precision = 3,
  SM = 4,
  Execution = 5,
  FFTsPerBlock = 6,
  ElementsPerThread = 7,
  RealOptions = 9,
  API = 10,
};
enum class Trait : int { StorageSize = 5, Stride = 6, SharedMemorySize = 8 };
enum class Option : int { SymbolName = 0, TargetSM = 1, NVRTCArguments = 4 };
enum class Precision : int { F32 = 5, F64 = 6 };
} // namespace

static constexpr StringLiteral kLibrary = "libmathdx.so.0";
static constexpr StringLiteral kCompiler = "libnvrtc.so.13";

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

static void *openLibrary(const std::string &path) {
  return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
}

static std::string findLibrary() {
  if (const char *named = std::getenv("KIN_LIBMATHDX"); named && *named)
    return named;
  if (auto found = llvm::expectedToOptional(nvvm::findSharedLibrary(kLibrary)))
    return *found;
  std::string packaged =
      concat(KIN_PYTHON_PACKAGES, "/nvidia/cu13/lib/", kLibrary);
  return llvm::sys::fs::exists(packaged) ? packaged : kLibrary.str();
}

/// libmathdx needs NVRTC, but does not look for it in the toolkit.
static bool openCompiler() {
  auto found = llvm::expectedToOptional(nvvm::findSharedLibrary(kCompiler));
  return found && openLibrary(*found);
}

llvm::Expected<std::unique_ptr<MathDx>> MathDx::load() {
  std::string path = findLibrary();
  void *library = openLibrary(path);
  std::string problem = library ? "" : dlerror();
  if (StringRef(problem).contains(kCompiler) && openCompiler()) {
    library = openLibrary(path);
    problem = library ? "" : dlerror();
  }
  if (!library)
    return llvm::createStringError(
        "libmathdx cannot be loaded (" + problem +
        "); install the Python package nvidia-libmathdx-cu13, or set "
        "KIN_LIBMATHDX to the library's path");
  return std::unique_ptr<MathDx>(new MathDx(library));
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

/// Calls the function `name`, unless there is a `problem` already.
template <typename... Arguments>
void MathDx::call(std::string &problem, const char *name,
                  Arguments... arguments) const {
  if (!problem.empty())
    return;
  auto *function =
      reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  if (!function)
    problem = concat("libmathdx is too old to have ", name);
  else if (int status = function(arguments...))
    problem = concat("libmathdx failed in ", name, ", with status ", status);
}

Handle MathDx::describe(std::string &problem,
                        const VendorFunction &function) const {
  const Plan &plan = function.plan;
  Handle handle = 0;
  call(problem, "cufftdxCreateDescriptor", &handle);
  auto set = [&](Operator name, auto value) {
    call(problem, "cufftdxSetOperatorInt64", handle, name,
         static_cast<long long>(value));
  };
  set(Operator::Size, plan.size);
  set(Operator::Direction, plan.direction);
  set(Operator::Type, plan.kind);
  set(Operator::Precision,
      plan.precision.isF32() ? Precision::F32 : Precision::F64);
  set(Operator::SM, 10 * (plan.sm != 0 ? plan.sm : function.target));
  set(Operator::Execution, plan.execution);
  set(Operator::API, function.isShared);
  if (plan.isBlock()) {
    set(Operator::FFTsPerBlock, plan.fftsPerBlock);
    set(Operator::ElementsPerThread, plan.elementsPerThread);
  }
  if (plan.kind != Kind::C2C) {
    long long options[] = {llvm::to_underlying(plan.layout),
                           llvm::to_underlying(plan.realMode)};
    call(problem, "cufftdxSetOperatorInt64s", handle, Operator::RealOptions,
         std::size(options), options);
  }
  return handle;
}

llvm::Expected<VendorLayout>
MathDx::getLayout(const VendorFunction &function) const {
  const Plan &plan = function.plan;
  std::string problem, ignored;
  Handle handle = describe(problem, function);
  int isSupported = 0;
  call(problem, "cufftdxIsSupported", handle, &isSupported);
  if (problem.empty() && isSupported == 0)
    problem = concat("cuFFTDx has no such transform of size ", plan.size,
                     " with ", plan.elementsPerThread, " elements per thread");
  auto get = [&](Trait trait) {
    long long value = 0;
    call(problem, "cufftdxGetTraitInt64", handle, trait, &value);
    return value;
  };
  VendorLayout layout = {get(Trait::Stride), get(Trait::StorageSize),
                         plan.isBlock() ? get(Trait::SharedMemorySize) : 0};
  call(ignored, "cufftdxDestroyDescriptor", handle);
  if (!problem.empty())
    return llvm::createStringError(problem);
  return layout;
}

llvm::Expected<std::string> MathDx::compile(const VendorFunction &function,
                                            const std::string &symbol) const {
  std::string problem, ignored;
  Handle handle = describe(problem, function), code = 0;
  call(problem, "cufftdxSetOptionStr", handle, Option::SymbolName,
       symbol.c_str());
  call(problem, "commondxCreateCode", &code);
  call(problem, "commondxSetCodeOptionInt64", code, Option::TargetSM,
       10LL * function.target);
  // The code is optimized now, and not again each time that it is linked.
  call(problem, "commondxSetCodeOptionStr", code, Option::NVRTCArguments,
       "-gen-opt-lto");
  call(problem, "cufftdxFinalizeCode", code, handle);

  size_t size = 0;
  call(problem, "commondxGetCodeLTOIRSize", code, &size);
  std::string bytes(size, '\0');
  call(problem, "commondxGetCodeLTOIR", code, size, bytes.data());
  if (code != 0)
    call(ignored, "commondxDestroyCode", code);
  call(ignored, "cufftdxDestroyDescriptor", handle);
  if (!problem.empty())
    return llvm::createStringError(problem);
  return bytes;
}

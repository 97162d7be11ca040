//===- MathDx.cpp - NVIDIA's libmathdx, loaded at run time ----------------===//
//
// Kin builds without libmathdx, so the numbers of its C interface are repeated
// here from libcommondx.h and libcufftdx.h.
//
//===----------------------------------------------------------------------===//

#include "Library/FFT/MathDx.h"

#include "Dispatch/Report.h"
#include "Toolkit/Toolkit.h"
#include "llvm/Support/FileSystem.h"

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

static constexpr StringLiteral kMathDx = "libmathdx.so.0";
static constexpr StringLiteral kCompiler = "libnvrtc.so.13";

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

/// It is never closed, since NVRTC cannot be unloaded.
static llvm::Expected<SharedObject> openForever(const std::string &path) {
  return SharedObject::open(path, RTLD_NODELETE);
}

static std::string findMathDx() {
  if (std::string named = getVariable("KIN_LIBMATHDX"); !named.empty())
    return named;
  if (auto found = llvm::expectedToOptional(cuda::findSharedObject(kMathDx)))
    return *found;
  std::string packaged =
      concat(KIN_PYTHON_PACKAGES, "/nvidia/cu13/lib/", kMathDx);
  bool isPackaged =
      getBundleFolder().empty() && llvm::sys::fs::exists(packaged);
  return isPackaged ? packaged : kMathDx.str();
}

/// libmathdx needs NVRTC, but does not look for it in the toolkit.
static bool openCompiler() {
  auto found = llvm::expectedToOptional(cuda::findSharedObject(kCompiler));
  return found && llvm::expectedToOptional(openForever(*found));
}

llvm::Expected<MathDx> MathDx::load() {
  std::string path = findMathDx();
  SharedObject api;
  std::string problem = toString(openForever(path).moveInto(api));
  if (StringRef(problem).contains(kCompiler) && openCompiler())
    problem = toString(openForever(path).moveInto(api));
  if (!problem.empty())
    return llvm::createStringError(
        "libmathdx cannot be loaded (" + problem +
        "); install the Python package nvidia-libmathdx-cu13, or set "
        "KIN_LIBMATHDX to the library's path");
  // nvJitLink reads the LTO-IR of no later compiler than itself.
  llvm::Expected<unsigned> linker = cuda::getJitLinkVersion();
  if (!linker)
    return linker.takeError();
  if (unsigned compiler = cuda::getVersion(api, "nvrtcVersion");
      compiler > *linker)
    return makeError("libmathdx compiles with NVRTC {0}, but nvJitLink is {1}; "
                     "install an nvidia-nvjitlink that is as late",
                     cuda::formatVersion(compiler),
                     cuda::formatVersion(*linker));
  return MathDx(std::move(api));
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
  int status = api.call(name, arguments...);
  if (status == SharedObject::kMissing)
    problem = concat("libmathdx is too old to have ", name);
  else if (status != 0)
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

//===- SPIRVBackend.cpp - The back end for OpenCL devices -----------------===//

#include "Backend/Common/Stages.h"
#include "Backend/SPIRV/Driver/Image.h"
#include "Backend/SPIRV/Legalize/Legalize.h"
#include "Backend/SPIRV/Steps.h"

#include "Support/Errors.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Target/SPIRV/Target.h"
#include "llvm/Config/Targets.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::opencl;

/// The version that every OpenCL implementation with SPIR-V takes.
static constexpr StringLiteral kTriple = "spirv64v1.0-unknown-unknown";

static FoundFile findInstalled(StringRef name, StringRef package) {
  if (auto path = findTool(name, {KIN_LLVM_TOOLS_DIR, KIN_SPIRV_TOOLS_DIR}))
    return *path;
  return makeError("'{0}' is not on PATH; install {1}", name, package);
}

/// LLVM's target runs in a process of its own: it keeps state from one module
/// to the next, and some of its errors end the process.
static FoundFile findGenerator() { return findInstalled("llc", "LLVM 22"); }

/// It validates what it reads and, unlike `spirv-val`, writes a file.
static FoundFile findValidator() {
  return findInstalled("spirv-opt", "SPIRV-Tools");
}

namespace {
class SPIRVBackend : public GPUBackend {
public:
  StringRef getName() const override { return "spirv"; }
  StringRef getDriver() const override { return "opencl"; }
  SmallVector<StringRef> getFormats() const override { return {"spv"}; }

  GPULimits getLimits(const HardwareNode &) const override {
    constexpr int64_t kGroups = std::numeric_limits<int64_t>::max();
    // What Intel's runtime for CPUs allows.
    constexpr int64_t kItems = 8192;
    return {{kGroups, kGroups, kGroups}, {kItems, kItems, kItems}};
  }

  bool canLower(Operation *op) const override {
    return GPUBackend::canLower(op) && !findUnsupportedType(op);
  }

  bool canLink(StringRef contents) const override {
    return isLinkableBitcode(contents);
  }

  std::optional<std::vector<std::string>> getTools() const override {
    return keepFound(findGenerator(), findValidator());
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getDeviceDialects(registry);
    registry.insert<spirv::SPIRVDialect>();
  }

  void buildModulePipeline(OpPassManager &pm, const HardwareNode &,
                           const DeviceOptions &options) const override {
    DeviceTarget target;
    target.spaces = {.generic = Generic,
                     .global = Global,
                     .workgroup = Group,
                     .stack = Private,
                     .constant = Constant};
    target.populatePatterns = [](LLVMTypeConverter &converter,
                                 RewritePatternSet &patterns,
                                 ConversionTarget &) {
      populateKernelPatterns(converter, patterns);
      populateMathPatterns(converter, patterns);
    };
    addStep(pm, "kin-spirv-verify-types", verifyTypes);
    addDeviceLowering(pm, target, options);
    addStep(pm, "kin-spirv-group-memory", declareGroupMemory);
  }

  gpu::ObjectAttr serialize(gpu::GPUModuleOp module, const HardwareNode &node,
                            const DeviceOptions &options) const override;
};
} // namespace

/// No other function need keep its parameters, since it may be inlined.
static LogicalResult verifyParameters(gpu::GPUModuleOp module) {
  constexpr unsigned kMaxParameters = 255;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (function.getCConv() == LLVM::CConv::SPIR_KERNEL &&
        function.getNumArguments() > kMaxParameters)
      return emitError(function.getLoc())
             << "a SPIR-V kernel has at most " << kMaxParameters
             << " parameters, but this one needs " << function.getNumArguments()
             << "; pass its numbers in an array";
  return success();
}

/// What comes before the SPIR-V in an image.
static std::string writeTables(const std::string &tables) {
  if (tables.empty())
    return "";
  auto size = llvm::bit_cast<std::array<char, 8>>(uint64_t(tables.size()));
  return KINRT_CL_TABLES + std::string(size.begin(), size.end()) + tables;
}

gpu::ObjectAttr SPIRVBackend::serialize(gpu::GPUModuleOp module,
                                        const HardwareNode &,
                                        const DeviceOptions &options) const {
  auto report = [&](const Twine &what, llvm::Error error) {
    emitError(module.getLoc(), what)
        << ": " << llvm::toString(std::move(error));
    return nullptr;
  };
  DeviceCode code(
      module, {.triple = kTriple, .otherArch = llvm::Triple::spir64}, options);
  if (failed(verifyParameters(module)) || failed(code.translate()) ||
      failed(linkBitcode(code)))
    return nullptr;
  llvm::kin::markMustInline(code.getModule());
  auto isBuiltin = [&](StringRef name) {
    Operation *declaration = module.lookupSymbol(name);
    return (name.starts_with("_Z") || name.starts_with("__spirv_")) &&
           !(declaration && declaration->hasAttr(KinDialect::kLinkAttrName));
  };
  if (failed(code.optimize(
          "always-inline,globaldce,function(sroa,early-cse,simplifycfg)")) ||
      failed(code.verifyDefined(isBuiltin)))
    return nullptr;

  // A file of SPIR-V must hold its own.
  std::string tables;
  llvm::Error error = llvm::kin::legalize(
      code.getModule(), code.getTargetMachine(), code.getInlineThreshold(),
      options.format.empty() ? &tables : nullptr);
  if (error)
    return report("cannot generate SPIR-V", std::move(error));
  std::string text = llvm::to_string(code.getModule());
  if (failed(code.dump("legal.ll", text)))
    return nullptr;

  llvm::Expected<std::string> binary = runTool(
      findGenerator(), {"-O0", "-filetype=obj", kToolInput, "-o", kToolOutput},
      text, "ll");
  if (!binary)
    return report("cannot generate SPIR-V", binary.takeError());
  if (failed(code.dump("spv", *binary)))
    return nullptr;
  error =
      runTool(findValidator(), {kToolInput, "-o", kToolOutput}, *binary, "spv")
          .takeError();
  if (error)
    return report("cannot validate the SPIR-V", std::move(error));
  // An undefined C++ function has a mangled name too, so it has passed for a
  // built-in one. A driver would report it, but none sees an emitted file.
  if (!options.format.empty() &&
      failed(
          code.verifyDefined([imports = findImports(*binary)](StringRef name) {
            return !imports.contains(name) || name.starts_with("__spirv_");
          })))
    return nullptr;

  MLIRContext *context = module.getContext();
  auto versions = spirv::VerCapExtAttr::get(
      spirv::Version::V_1_0,
      {spirv::Capability::Kernel, spirv::Capability::Addresses},
      ArrayRef<spirv::Extension>(), context);
  return gpu::ObjectAttr::get(
      spirv::TargetEnvAttr::get(versions,
                                spirv::getDefaultResourceLimits(context),
                                spirv::ClientAPI::OpenCL),
      gpu::CompilationTarget::Binary,
      StringAttr::get(context, writeTables(tables) + *binary),
      /*properties=*/nullptr, describePrivateBytes(module, code.getModule()));
}

namespace mlir::kin {
void registerSPIRVBackend(DialectRegistry &registry) {
#if LLVM_HAS_SPIRV_TARGET
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
#endif
  spirv::registerSPIRVTargetInterfaceExternalModels(registry);
  registry.addExtension(+[](MLIRContext *context, KinDialect *) {
    // A failure has been reported, and an extension cannot return one.
    (void)addBackend(context, std::make_unique<SPIRVBackend>());
  });
}
} // namespace mlir::kin

//===- SPIRVBackend.cpp - The back end for OpenCL devices -----------------===//

#include "Backend/Common/DeviceCode.h"
#include "Backend/Common/Stages.h"
#include "Support/Tool.h"
#include "Backend/SPIRV/Legalize/Conventions.h"
#include "Backend/SPIRV/Legalize/Legalize.h"
#include "Backend/SPIRV/Linking.h"
#include "Backend/SPIRV/Lowering.h"
#include "Backend/SPIRV/PrivateBytes.h"

#include "kin/Dialect/Kin.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Target/SPIRV/Target.h"
#include "llvm/Config/Targets.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace mlir::kin;
using namespace mlir::kin::opencl;

/// The version that every OpenCL implementation with SPIR-V takes.
static constexpr StringLiteral kTriple = "spirv64v1.0-unknown-unknown";

static constexpr StringLiteral kGenerator = "llc";
/// It validates what it reads and, unlike `spirv-val`, writes a file.
static constexpr StringLiteral kValidator = "spirv-opt";

static std::optional<std::string> findInstalled(StringRef name) {
  return findTool(name, {KIN_LLVM_TOOLS_DIR, KIN_SPIRV_TOOLS_DIR});
}

static llvm::Expected<std::string>
runInstalled(StringRef name, StringRef package, ArrayRef<StringRef> arguments,
             StringRef input, StringRef extension) {
  if (std::optional<std::string> tool = findInstalled(name))
    return runTool(*tool, arguments, input, extension);
  return llvm::createStringError("'" + name + "' is not on PATH; install " +
                                 package);
}

/// LLVM's target runs in a process of its own: it keeps state from one module
/// to the next, and some of its errors end the process.
static llvm::Expected<std::string> generate(StringRef code) {
  return runInstalled(kGenerator, "LLVM 22",
                      {"-O0", "-filetype=obj", kToolInput, "-o", kToolOutput},
                      code, "ll");
}

static llvm::Error validate(StringRef binary) {
  return runInstalled(kValidator, "SPIRV-Tools",
                      {kToolInput, "-o", kToolOutput}, binary, "spv")
      .takeError();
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
    std::vector<std::string> paths;
    for (StringRef name : {kGenerator, kValidator})
      if (std::optional<std::string> path = findInstalled(name))
        paths.push_back(*path);
    return paths;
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
    pm.addPass(createVerifyTypesPass());
    addDeviceLowering(pm, target, options);
    pm.addPass(createDeclareGroupMemoryPass());
  }

  gpu::ObjectAttr serialize(gpu::GPUModuleOp module, const HardwareNode &node,
                            const DeviceOptions &options) const override;
};
} // namespace

/// No other function need keep its parameters, since it may be inlined.
static LogicalResult verifyParameters(gpu::GPUModuleOp module) {
  constexpr unsigned kMostParameters = 255;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (function.getCConv() == LLVM::CConv::SPIR_KERNEL &&
        function.getNumArguments() > kMostParameters)
      return emitError(function.getLoc())
             << "a SPIR-V kernel has at most " << kMostParameters
             << " parameters, but this one needs " << function.getNumArguments()
             << "; pass its numbers in an array";
  return success();
}

gpu::ObjectAttr SPIRVBackend::serialize(gpu::GPUModuleOp module,
                                        const HardwareNode &,
                                        const DeviceOptions &options) const {
  auto report = [&](const Twine &what, llvm::Error error) {
    emitError(module.getLoc(), what)
        << ": " << llvm::toString(std::move(error));
    return nullptr;
  };
  if (failed(verifyParameters(module)))
    return nullptr;
  CodeTarget target{.triple = kTriple.str(),
                    .chip = {},
                    .features = {},
                    .otherArch = llvm::Triple::spir64};
  std::unique_ptr<DeviceCode> code =
      DeviceCode::translate(module, target, options);
  if (!code || failed(linkBitcode(*code)))
    return nullptr;
  llvm::kin::markMustInline(code->getModule());
  auto isBuiltin = [&](StringRef name) {
    Operation *declaration = module.lookupSymbol(name);
    return (name.starts_with("_Z") || name.starts_with("__spirv_")) &&
           !(declaration && declaration->hasAttr(KinDialect::kLinkAttrName));
  };
  if (failed(code->optimize(
          "always-inline,globaldce,function(sroa,early-cse,simplifycfg)")) ||
      failed(code->verifyDefined(isBuiltin)))
    return nullptr;

  llvm::Error error = llvm::kin::legalize(
      code->getModule(), code->getTargetMachine(),
      options.inlineThreshold.value_or(target.inlineThreshold));
  if (error)
    return report("cannot generate SPIR-V", std::move(error));
  std::string text;
  llvm::raw_string_ostream(text) << code->getModule();
  if (failed(code->dump("legal.ll", text)))
    return nullptr;

  llvm::Expected<std::string> binary = generate(text);
  if (!binary)
    return report("cannot generate SPIR-V", binary.takeError());
  if (failed(code->dump("spv", *binary)))
    return nullptr;
  if ((error = validate(*binary)))
    return report("cannot validate the SPIR-V", std::move(error));
  // A C++ function is named as a built-in one is. A driver says which it lacks,
  // but a file must be whole.
  if (!options.format.empty() &&
      failed(
          code->verifyDefined([imports = findImports(*binary)](StringRef name) {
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
      gpu::CompilationTarget::Binary, StringAttr::get(context, *binary),
      /*properties=*/nullptr, describePrivateBytes(module, code->getModule()));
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

//===- ROCDLBackend.cpp - The back end for AMD's GPUs ---------------------===//

#include "Backend/Common/Stages.h"
#include "Backend/ROCDL/Serialize.h"
#include "LLVMIR/Modules.h"
#include "Toolkit/Toolkit.h"
#include "kin/Dialect/Kin.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Target/LLVM/ROCDL/Target.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"
#include "llvm/Config/Targets.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace mlir;
using namespace mlir::kin;
using rocdl::Chip;
using rocdl::kMaxGroupItems;

/// Nothing unless LLVM knows the chip, and it is gfx900 or later.
static std::optional<Chip> getChip(const HardwareNode &node) {
  StringRef name = node.getChip();
  llvm::AMDGPU::GPUKind kind = llvm::AMDGPU::parseArchAMDGCN(name);
  FailureOr<amdgpu::Chipset> version = amdgpu::Chipset::parse(name);
  if (kind == llvm::AMDGPU::GK_NONE || failed(version) ||
      version->majorVersion < 9)
    return std::nullopt;
  bool isNarrow =
      llvm::AMDGPU::getArchAttrAMDGCN(kind) & llvm::AMDGPU::FEATURE_WAVE32;
  return Chip{name, *version, isNarrow ? 32U : 64U};
}

static void emitNoChip(const HardwareNode &node, Location location) {
  SmallVector<StringRef> known;
  for (const HardwareNode *other :
       getExtensions(location.getContext()).hardware.getNodes())
    if (other->getBackend() == node.getBackend() && getChip(*other))
      known.push_back(other->getName());
  if (node.getChip().empty())
    emitError(location, "cannot compile for ")
        << node.getName() << ", which has no chip; name one of "
        << llvm::join(known, ", ");
  else
    emitError(location, "the chip of ")
        << node.getName() << " is '" << node.getChip()
        << "', which is unknown; expected one from gfx900 on, such as "
        << llvm::join(known, ", ");
}

static DeviceTarget describeTarget(amdgpu::Chipset chipset) {
  DeviceTarget target;
  target.spaces.stack = ROCDL::ROCDLDialect::kPrivateMemoryAddressSpace;
  target.atomics.deviceScope = "agent";
  // LLVM makes a loop of whichever the chip has no instruction for.
  target.atomics.hasFloatAtomic = [](arith::AtomicRMWKind kind, FloatType) {
    using Kind = arith::AtomicRMWKind;
    return llvm::is_contained({Kind::addf, Kind::maxnumf, Kind::minnumf}, kind);
  };
  target.populatePatterns = [chipset](LLVMTypeConverter &converter,
                                      RewritePatternSet &patterns,
                                      ConversionTarget &legal) {
    // These include the calls of ROCm's bitcode.
    populateGpuToROCDLConversionPatterns(converter, patterns,
                                         gpu::amd::Runtime::Unknown, chipset);
    legal.addLegalDialect<ROCDL::ROCDLDialect>();
  };
  return target;
}

namespace {
class ROCDLBackend : public GPUBackend {
public:
  StringRef getName() const override { return "rocdl"; }
  StringRef getDriver() const override { return "hip"; }
  SmallVector<StringRef> getFormats() const override { return {"hsaco"}; }

  GPULimits getLimits(const HardwareNode &node) const override {
    std::optional<Chip> chip = getChip(node);
    // A launch counts its work items, not its groups, in 32 bits.
    return {.grid = {UINT32_MAX / kMaxGroupItems, 65535, 65535},
            .block = {kMaxGroupItems, kMaxGroupItems, kMaxGroupItems},
            .subgroupSize = chip ? chip->wavefrontSize : 0,
            .hasRecursion = true};
  }

  bool canLink(StringRef contents) const override {
    return llvm::kin::getBitcodeArch(contents) == llvm::Triple::amdgcn;
  }

  std::optional<std::vector<std::string>> getTools() const override {
    return keepFound(rocm::findBitcode("ocml.bc"), rocm::findBitcode("ockl.bc"),
                     rocm::findLinker());
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getDeviceDialects(registry);
    registerROCDLDialectTranslation(registry);
    ROCDL::registerROCDLTargetInterfaceExternalModels(registry);
  }

  void buildModulePipeline(OpPassManager &pm, const HardwareNode &node,
                           const DeviceOptions &options) const override {
    if (std::optional<Chip> chip = getChip(node))
      addDeviceLowering(pm, describeTarget(chip->version), options);
  }

  gpu::ObjectAttr serialize(gpu::GPUModuleOp module, const HardwareNode &node,
                            const DeviceOptions &options) const override {
    if (std::optional<Chip> chip = getChip(node))
      return rocdl::serialize(module, *chip, options);
    emitNoChip(node, module.getLoc());
    return nullptr;
  }
};
} // namespace

namespace mlir::kin {
void registerROCDLBackend(DialectRegistry &registry) {
#if LLVM_HAS_AMDGPU_TARGET
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  // For the inline assembly of linked code.
  LLVMInitializeAMDGPUAsmParser();
#endif
  registry.addExtension(+[](MLIRContext *context, KinDialect *) {
    // A failure has been reported, and an extension cannot return one.
    (void)addBackend(context, std::make_unique<ROCDLBackend>());
  });
}
} // namespace mlir::kin
